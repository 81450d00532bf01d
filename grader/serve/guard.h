// Who may use the server. It runs code, so that is only whoever was given its address.
//
// The token is in every address: `/?token=TOKEN` is the page, and all else is under `/TOKEN/`.
// A cookie would not do, as a browser sends it to every port of a host.
#pragma once

#include "serve/http.h"

enum { TOKEN_BYTES = 16, TOKEN_LENGTH = 2 * TOKEN_BYTES };

typedef struct {
    char text[TOKEN_LENGTH + 1];
} Token;

bool token_make(Token *token, Failure *failure);

// The reason for refusing the request, or NULL.
const char *guard_refusal(const HttpRequest *request, const Token *token);
// What follows the token in the path of a request that was let through. It is "" for the page.
const char *guard_inner_path(const HttpRequest *request);
