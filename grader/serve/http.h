// Requests and replies, on top of libmicrohttpd. One thread answers them, one at a time.
#pragma once

#include "support/json.h"

enum {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_CHANGED_MEANWHILE = 412,
    HTTP_TOO_LARGE = 413,
    HTTP_FAILED = 500,
};

typedef struct {
    struct MHD_Connection *connection;
    const char *method, *path;
    char *body; // never NULL, and terminated
    size_t body_size;
} HttpRequest;

typedef struct {
    int status;
    const char *type;
    char *body; // on the heap; sending frees it
    size_t size;
    char version[24]; // the ETag, or ""
} HttpReply;

// Each is NULL if the request lacks it.
const char *http_header(const HttpRequest *request, const char *name);
const char *http_argument(const HttpRequest *request, const char *name);

// The text as it must stand in an address's query. The caller frees it.
char *http_encode_argument(const char *text);

// Each takes over what it is given.
HttpReply http_bytes(const char *type, char *bytes, size_t size);
HttpReply http_json(cJSON *json);
// A sentence for the user, as plain text.
HttpReply http_message(int status, const char *message);

typedef struct {
    // Sees the headers alone. Gives the reason for refusing the request, or NULL.
    const char *(*refuse)(const HttpRequest *request, void *context);
    HttpReply (*answer)(const HttpRequest *request, void *context);
    void *context;
} HttpHandlers;

typedef struct {
    struct MHD_Daemon *daemon;
    int port;
} HttpServer;

// Listens on loopback alone. Port 0 is any free one. The handlers must outlive the server.
bool http_listen(int port, HttpHandlers *handlers, HttpServer *server, Failure *failure);
// Answers requests until the process is stopped.
void http_serve(const HttpServer *server);
