#include "assignment/pictures.h"

#include "support/files.h"

#include <cmark-gfm.h>
#include <microhttpd.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *picture_type(const char *name) {
    static const char *const types[][2] = {{".png", "image/png"},   {".jpg", "image/jpeg"},
                                           {".jpeg", "image/jpeg"}, {".gif", "image/gif"},
                                           {".webp", "image/webp"}, {".svg", "image/svg+xml"}};
    const char *extension = strrchr(name, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (strcasecmp(extension, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

// An address on the web needs no file.
static void add_address(Strings *names, const char *address, size_t length) {
    OWNED char *name = allocated(strndup(address, length));
    name[strcspn(name, "?#")] = '\0';
    MHD_http_unescape(name);
    if (picture_type(name) && !text_matches(name, "^([A-Za-z][A-Za-z0-9+.-]*:|//)") &&
        !strings_contain(names, name))
        strings_add(names, "%s", name);
}

// Authors write <img> to give a picture a size. What they commented out is not for students.
static void add_from_html(Strings *names, const char *html) {
    enum { ADDRESS = 2, GROUPS };
    regex_t pattern;
    regcomp(&pattern,
            "<!--|<img([[:space:]][^<>]*)?[[:space:]]src[[:space:]]*=[[:space:]]*"
            "(\"[^\"]*\"|'[^']*'|[^[:space:]\"'>]+)",
            REG_EXTENDED | REG_ICASE);
    regmatch_t match[GROUPS];
    while (html && regexec(&pattern, html, GROUPS, match, 0) == 0) {
        if (match[ADDRESS].rm_so < 0) {
            html = strstr(html + match[0].rm_eo, "-->");
            continue;
        }
        const char *start = html + match[ADDRESS].rm_so, *end = html + match[ADDRESS].rm_eo;
        if (*start == '"' || *start == '\'')
            start++, end--;
        add_address(names, start, (size_t)(end - start));
        html += match[0].rm_eo;
    }
    regfree(&pattern);
}

Strings pictures_of_handout(const Assignment *assignment) {
    Strings names = {0};
    OWNED char *markdown = file_read(assignment->handout, LARGEST_HANDOUT, NULL, &(Failure){0});
    if (!markdown)
        return names;
    cmark_node *document = cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_DEFAULT);
    cmark_iter *nodes = allocated(cmark_iter_new(document));
    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(nodes);
        const cmark_node_type type = cmark_node_get_type(node);
        const char *address = cmark_node_get_url(node);
        if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE)
            add_from_html(&names, cmark_node_get_literal(node));
        else if (address && event == CMARK_EVENT_ENTER)
            add_address(&names, address, strlen(address));
    }
    cmark_iter_free(nodes);
    cmark_node_free(document);
    return names;
}

// All is judged by the file that any links lead to.
char *picture_find(const Assignment *assignment, const char *name, Failure *failure) {
    OWNED char *beside_handout = path_folder(assignment->handout);
    OWNED char *named = path_join(beside_handout, name);
    OWNED char *path = realpath(named, NULL);
    if (!path || !is_file(path))
        fail(failure, "there is no such file");
    else if (!picture_type(name) || !picture_type(path))
        fail(failure, "it is not a picture");
    else if (!path_is_under(path, assignment->folder) && !path_is_under(path, beside_handout))
        fail(failure, "it lies outside the assignment's folder");
    else if (assignment_is_secret(assignment, path))
        fail(failure, "solutions, mistakes and ready datasets are never handed out");
    else
        return text_copy(path);
    return NULL;
}

// Where the copy of `original` belongs, or NULL. `folder` has no link in it.
static char *find_target(const char *original, const char *name, const char *folder,
                         const char *place, Failure *failure) {
    OWNED char *beside_handout = path_folder(place);
    OWNED char *named = path_join(beside_handout, name);
    OWNED char *target = path_within(folder, named, failure);
    if (!target)
        fail(failure, "its path leads outside the copy");
    else if (strstr(target + strlen(folder), "/."))
        fail(failure, "hidden files and folders are never handed out");
    else if (access(target, F_OK) == 0 && !files_are_equal(target, original))
        fail(failure, "another file has that name");
    else
        return text_copy(target);
    return NULL;
}

bool pictures_copy(const Assignment *assignment, const Strings *names, const char *folder,
                   const char *place, Failure *failure) {
    OWNED char *root = allocated(realpath(folder, NULL));
    FOR_EACH (name, *names) {
        Failure reason;
        OWNED char *original = picture_find(assignment, *name, &reason);
        OWNED char *target = original ? find_target(original, *name, root, place, &reason) : NULL;
        if (!target) {
            OWNED char *shown = text_printable(*name, strlen(*name));
            fprintf(stderr, "wb: the handout's picture %s is left out: %s\n", shown,
                    reason.message);
        } else if (!is_file(target) && !tree_copy(original, target, NULL, failure)) {
            return false;
        }
    }
    return true;
}
