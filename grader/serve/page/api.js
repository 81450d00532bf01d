// Requests to the server. The page's <base> adds the token to each.

const address = new URLSearchParams(location.search);

/** The folder of the assignment that is open, or null on the course's list. */
export const work = address.get("work");

/** @param {string|null} folder @returns {string} */
export function pageAddress(folder) {
  const token = address.get("token");
  return `/?${new URLSearchParams(folder ? { token, work: folder } : { token })}`;
}

export class ServerError extends Error {
  /** @param {number} status 0 if there was no answer @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** A server that was started again has another token. */
  get isOutOfReach() {
    return this.status === 0 || this.status === 403;
  }
}

/**
 * @param {string} method
 * @param {string} route
 * @param {object} query Its empty values are left out.
 * @param {RequestInit} options
 * @returns {Promise<Response>}
 */
export async function request(method, route, query = {}, options = {}) {
  const given = Object.entries({ work, ...query }).filter(([, value]) => value);
  let response;
  try {
    response = await fetch(`api/${route}?${new URLSearchParams(given)}`, { method, ...options });
  } catch {
    throw new ServerError(0, "wb serve does not answer.");
  }
  if (!response.ok) throw new ServerError(response.status, await response.text());
  return response;
}

/** @param {string} route @param {object} [query] @returns {Promise<any>} */
export async function get(route, query) {
  return (await request("GET", route, query)).json();
}

/** @param {string} route @param {object} [query] @param {string} [body] @returns {Promise<any>} */
export async function post(route, query, body) {
  return (await request("POST", route, query, { body })).json();
}

/**
 * @typedef {object} FileText
 * @property {string} text With no byte order mark, and with "\n" for each line end.
 * @property {string} byteOrderMark Empty if it had none.
 * @property {string} lineEnd
 * @property {boolean} isUtf8 If not, saving the text would change more than the user did.
 * @property {string} version
 */

/** @param {string} name @param {number} [attempt] @returns {Promise<FileText>} */
export async function getFile(name, attempt) {
  const response = await request("GET", "file", { name, attempt });
  const bytes = new Uint8Array(await response.arrayBuffer());
  const whole = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const again = new TextEncoder().encode(whole);
  const byteOrderMark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
  return {
    text: whole.slice(byteOrderMark.length).replace(/\r\n?/g, "\n"),
    byteOrderMark,
    lineEnd: whole.match(/\r\n?|\n/)?.[0] ?? "\n",
    isUtf8: !bytes.includes(0) && again.length === bytes.length && again.every((byte, i) => byte === bytes[i]),
    version: response.headers.get("ETag"),
  };
}

/** The text of each file, by name: now, or in an attempt. @param {number} [attempt] */
export async function getTexts(attempt) {
  const texts = new Map();
  for (const { name } of await get("files", { attempt })) {
    texts.set(name, (await getFile(name, attempt)).text);
  }
  return texts;
}
