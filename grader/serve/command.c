#include "commands/commands.h"
#include "commands/options.h"
#include "serve/routes.h"
#include "support/janitor.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A browser keeps unsaved edits for each port apart, so the port should stay the same.
enum { USUAL_PORT = 8408, PORTS_TO_TRY = 100, HIGHEST_PORT = 65535 };

static const char *refuse(const HttpRequest *request, void *site) {
    return guard_refusal(request, &((const Site *)site)->token);
}

static HttpReply answer(const HttpRequest *request, void *site) {
    return routes_answer(site, request);
}

static bool listen_on(const char *port, HttpHandlers *handlers, HttpServer *server,
                      Failure *failure) {
    if (port) {
        long number = text_matches(port, "^[0-9]{1,5}$") ? strtol(port, NULL, 10) : -1;
        if (number < 0 || number > HIGHEST_PORT)
            option_refuse("--port", "a number from 0 to 65535", port);
        return http_listen((int)number, handlers, server, failure);
    }
    for (int number = USUAL_PORT; number < USUAL_PORT + PORTS_TO_TRY; number++)
        if (http_listen(number, handlers, server, failure))
            return true;
    return false;
}

// Every user of a machine can read a command's arguments. So the browser is given a private file
// that leads on to the address, and not the address with its token.
static void open_browser(const char *address) {
    bool has_screen = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") || getenv("BROWSER");
    OWNED char *path = path_join(getenv("TMPDIR"), "wb.html");
    FILE *file = has_screen ? fopen(path, "wxe") : NULL;
    if (!file)
        return;
    fprintf(file, "<!DOCTYPE html><meta http-equiv=\"refresh\" content=\"0;url=%s\">\n", address);
    fclose(file);
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        posix_spawn_file_actions_addopen(&quiet, stream, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t apart; // so that Ctrl-C here leaves the browser open
    posix_spawnattr_init(&apart);
    posix_spawnattr_setflags(&apart, POSIX_SPAWN_SETSID);
    // Our TMPDIR goes when we do, and the browser may stay.
    char *words[] = {"env", "-u", "TMPDIR", "xdg-open", path, NULL};
    posix_spawnp(&(pid_t){0}, words[0], &quiet, &apart, words, environ);
    posix_spawnattr_destroy(&apart);
    posix_spawn_file_actions_destroy(&quiet);
}

// `wb new` and `wb test` are started in other folders, from which a relative path leads elsewhere.
static void make_search_path_absolute(void) {
    OWNED char *search_path = text_copy(getenv("WB_PATH") ?: "");
    OWNED_STRINGS folders = {0};
    for (char *rest = search_path, *folder; (folder = strsep(&rest, ":"));) {
        OWNED char *absolute = realpath(folder, NULL);
        strings_add(&folders, "%s", absolute ?: folder);
    }
    OWNED char *joined = strings_join(&folders, ":");
    setenv("WB_PATH", joined, true);
}

int command_serve(int argc, char **argv) {
    const char *folder = ".", *port = NULL, *no_browser = NULL;
    options_parse(
        &(Usage){.synopsis = "serve [DIR]",
                 .about = "Opens a page with the course, the handouts, an editor and your past "
                          "attempts.\nYour work is kept as plain files in DIR, by default the "
                          "current folder.\nOnly this machine can reach the page, and only with "
                          "the address that is printed.\n\nFor example: wb serve ~/cuda",
                 .options =
                     (const Option[]){
                         {"--port", "N", "0 is any free one (default: 8408, or the next)", &port},
                         {"--no-browser", NULL, "only print the address", &no_browser},
                         {0}},
                 .most = 1,
                 .operands = &folder},
        argc, argv);
    Failure failure;
    if (!folder_make(folder, &failure))
        return report_failure(&failure);
    OWNED char *root = allocated(realpath(folder, NULL));
    make_search_path_absolute();
    Site site = {.root = root};
    HttpHandlers handlers = {refuse, answer, &site};
    HttpServer server;
    if (!janitor_start(&failure) || !token_make(&site.token, &failure) ||
        !listen_on(port, &handlers, &server, &failure))
        return report_failure(&failure);
    OWNED char *address =
        text_format("http://127.0.0.1:%d/?token=%s", server.port, site.token.text);
    printf("%s\n", address);
    fprintf(stderr, "Open that address. Your work is in %s. Ctrl-C stops the server.\n", root);
    if (!no_browser)
        open_browser(address);
    http_serve(&server);
    fail(&failure, "the server stopped: %m");
    return report_failure(&failure);
}
