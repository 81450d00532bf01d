#include "serve/guard.h"

#include "support/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/random.h>

bool token_make(Token *token, Failure *failure) {
    unsigned char bytes[TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return fail(failure, "cannot make a random token: %m");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

// It takes as long for a near guess as for a wild one.
static bool is_token(const Token *token, const char *given, size_t length) {
    if (length != TOKEN_LENGTH)
        return false;
    unsigned differences = 0;
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        differences |= (unsigned char)given[i] ^ (unsigned char)token->text[i];
    return differences == 0;
}

static bool is_for_page(const HttpRequest *request) {
    return strcmp(request->path, "/") == 0;
}

static bool has_token(const HttpRequest *request, const Token *token) {
    if (is_for_page(request)) {
        const char *given = http_argument(request, "token");
        return given && is_token(token, given, strlen(given));
    }
    if (request->path[0] != '/')
        return false;
    const char *first_part = request->path + 1, *slash = strchr(first_part, '/');
    return slash && is_token(token, first_part, slash - first_part);
}

// Any other name could be a site's own, pointed at this machine. The port is free, since an SSH
// tunnel may change it.
static bool is_loopback(const char *host) {
    return host && text_matches(host, "^(127\\.0\\.0\\.1|localhost|\\[::1\\])(:[0-9]+)?$");
}

const char *guard_refusal(const HttpRequest *request, const Token *token) {
    const char *host = http_header(request, "Host");
    if (!is_loopback(host))
        return "wb serve answers only at 127.0.0.1 and localhost.";
    const char *origin = http_header(request, "Origin");
    OWNED char *own_origin = text_format("http://%s", host);
    if (origin && strcmp(origin, own_origin) != 0)
        return "wb serve answers only its own page.";
    if (!has_token(request, token))
        return "Open the address that wb serve printed. It has a new token each time it starts.";
    return NULL;
}

const char *guard_inner_path(const HttpRequest *request) {
    return is_for_page(request) ? "" : request->path + strlen("/") + TOKEN_LENGTH + strlen("/");
}
