// What the server answers to each request that the guard let through (docs/serve.md).
#pragma once

#include "serve/guard.h"
#include "serve/runner.h"

typedef struct {
    const char *root; // the folder that is served: absolute, with no link in it
    Token token;
    Runner runner;
} Site;

HttpReply routes_answer(Site *site, const HttpRequest *request);
