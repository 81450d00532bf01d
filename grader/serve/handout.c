#include "serve/handout.h"

#include "support/files.h"

#include <cmark-gfm-core-extensions.h>
#include <cmark-gfm.h>
#include <string.h>

// The renderer would drop it, and with it the `<float>` of an unquoted `vector<float>`.
static void replace_with_text(cmark_node *html, cmark_node_type text_type) {
    cmark_node *text = allocated(cmark_node_new(text_type));
    cmark_node_set_literal(text, cmark_node_get_literal(html));
    cmark_node_replace(html, text);
    cmark_node_free(html);
}

static void make_safe(cmark_node *document, const char *picture_address) {
    cmark_iter *nodes = allocated(cmark_iter_new(document));
    for (cmark_event_type event; (event = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(nodes);
        cmark_node_type type = cmark_node_get_type(node);
        if (type == CMARK_NODE_HTML_BLOCK) {
            replace_with_text(node, CMARK_NODE_CODE_BLOCK);
        } else if (type == CMARK_NODE_HTML_INLINE) {
            replace_with_text(node, CMARK_NODE_TEXT);
        } else if (type == CMARK_NODE_IMAGE && event == CMARK_EVENT_EXIT) {
            OWNED char *address = text_format("%s%s", picture_address, cmark_node_get_url(node));
            cmark_node_set_url(node, address);
        }
    }
    cmark_iter_free(nodes);
}

static char *render(const char *markdown, size_t size, const char *picture_address) {
    static const char *const extensions[] = {"table", "strikethrough", "autolink"};
    const int options = CMARK_OPT_VALIDATE_UTF8; // without CMARK_OPT_UNSAFE, no link runs a script
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = allocated(cmark_parser_new(options));
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(extensions[i]));
    cmark_parser_feed(parser, markdown, size);
    cmark_node *document = cmark_parser_finish(parser);
    make_safe(document, picture_address);
    char *html = cmark_render_html(document, options, cmark_parser_get_syntax_extensions(parser));
    cmark_node_free(document);
    cmark_parser_free(parser);
    return allocated(html);
}

char *handout_html(const Assignment *assignment, const char *picture_address, Failure *failure) {
    if (!assignment->handout)
        return text_copy("<p>This assignment has no handout.</p>");
    size_t size;
    OWNED char *path = path_within(assignment->folder, assignment->handout, failure);
    OWNED char *markdown = path ? file_read(path, LARGEST_HANDOUT, &size, failure) : NULL;
    if (!markdown)
        return NULL;
    if (memchr(markdown, '\0', size)) {
        fail(failure, "%s is not UTF-8 text, so it cannot be shown here.", path);
        return NULL;
    }
    return render(markdown, size, picture_address);
}
