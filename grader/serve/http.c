#include "serve/http.h"

#include "support/text.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_BODY = 4 << 20, IDLE_SECONDS = 60 };

// Scripts come from this server alone, and nothing is loaded from or sent to any other.
static const char *const SAFETY_HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
     "img-src 'self' data:; connect-src 'self'; base-uri 'self'; form-action 'none'; "
     "frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"}, // the address holds the token
    {"Cache-Control", "no-store"},
};

const char *http_header(const HttpRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *http_argument(const HttpRequest *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

char *http_encode_argument(const char *text) {
    OWNED_STRINGS parts = {0};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        strings_add(&parts, isalnum(*byte) ? "%c" : "%%%02X", *byte);
    return strings_join(&parts, "");
}

HttpReply http_bytes(const char *type, char *bytes, size_t size) {
    return (HttpReply){.status = HTTP_OK, .type = type, .body = bytes, .size = size};
}

HttpReply http_json(cJSON *json) {
    char *text = allocated(cJSON_PrintUnformatted(json));
    cJSON_Delete(json);
    return http_bytes("application/json", text, strlen(text));
}

HttpReply http_message(int status, const char *message) {
    HttpReply reply = http_bytes("text/plain; charset=utf-8", text_copy(message), strlen(message));
    reply.status = status;
    return reply;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, HttpReply reply) {
    struct MHD_Response *response =
        allocated(MHD_create_response_from_buffer(reply.size, reply.body, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, "Content-Type", reply.type);
    if (*reply.version)
        MHD_add_response_header(response, "ETag", reply.version);
    for (size_t i = 0; i < COUNT_OF(SAFETY_HEADERS); i++)
        MHD_add_response_header(response, SAFETY_HEADERS[i][0], SAFETY_HEADERS[i][1]);
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

// Past the limit, bytes are only counted.
static void append_to_body(HttpRequest *request, const char *bytes, size_t size) {
    size_t start = request->body_size;
    request->body_size += size;
    if (request->body_size > LARGEST_BODY)
        return;
    request->body = allocated(realloc(request->body, request->body_size + 1));
    memcpy(request->body + start, bytes, size);
    request->body[request->body_size] = '\0';
}

// It is called once with the headers, then with each piece of the body, and then once more.
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *http_version,
                                  const char *piece, size_t *piece_size, void **state) {
    (void)http_version;
    const HttpHandlers *handlers = context;
    HttpRequest *request = *state;
    if (!request) {
        request = *state = allocated(malloc(sizeof *request));
        *request = (HttpRequest){connection, method, path, text_copy(""), 0};
        const char *refusal = handlers->refuse(request, handlers->context);
        return refusal ? send_reply(connection, http_message(HTTP_FORBIDDEN, refusal)) : MHD_YES;
    }
    if (*piece_size > 0) {
        append_to_body(request, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    if (request->body_size > LARGEST_BODY)
        return send_reply(connection,
                          http_message(HTTP_TOO_LARGE, "A file may have at most 4 MB."));
    return send_reply(connection, handlers->answer(request, handlers->context));
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode why) {
    (void)context, (void)connection, (void)why;
    HttpRequest *request = *state;
    if (request)
        free(request->body);
    free(request);
}

bool http_listen(int port, HttpHandlers *handlers, HttpServer *server, Failure *failure) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    server->daemon =
        MHD_start_daemon(MHD_NO_FLAG, port, NULL, NULL, on_request, handlers, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    if (!server->daemon)
        return fail(failure, "cannot listen on port %d: %m", port);
    server->port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return true;
}

void http_serve(const HttpServer *server) {
    while (MHD_run_wait(server->daemon, -1) == MHD_YES)
        continue;
}
