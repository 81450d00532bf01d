// Evaluates while it parses, by precedence climbing.
#include "assignment/expression.h"

#include "support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 100 };

typedef struct {
    const char *at;
    NameLookup *lookup;
    const void *scope;
    Failure *failure;
    int depth;
} Parser;

typedef enum {
    OR,
    AND,
    AT_MOST,
    AT_LEAST,
    SAME,
    DIFFERENT,
    LESS,
    MORE,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE
} Operator;

static const struct {
    const char *text;
    int precedence;
} operators[] = {
    [OR] = {"||", 1},   [AND] = {"&&", 2},       [AT_MOST] = {"<=", 3}, [AT_LEAST] = {">=", 3},
    [SAME] = {"==", 3}, [DIFFERENT] = {"!=", 3}, [LESS] = {"<", 3},     [MORE] = {">", 3},
    [ADD] = {"+", 4},   [SUBTRACT] = {"-", 4},   [MULTIPLY] = {"*", 5}, [DIVIDE] = {"/", 5},
};

static const struct {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} functions[] = {
    {"min", NULL, fmin},    {"max", NULL, fmax},  {"ceil", ceil, NULL},
    {"floor", floor, NULL}, {"log2", log2, NULL},
};

static double apply(Operator chosen, double a, double b) {
    switch (chosen) {
    case OR:
        return a != 0 || b != 0;
    case AND:
        return a != 0 && b != 0;
    case AT_MOST:
        return a <= b;
    case AT_LEAST:
        return a >= b;
    case SAME:
        return a == b;
    case DIFFERENT:
        return a != b;
    case LESS:
        return a < b;
    case MORE:
        return a > b;
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case DIVIDE:
        break;
    }
    return a == 0 ? 0 : a / b; // so that a share of nothing is 0, not NaN
}

static bool accept(Parser *parser, const char *text) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    if (!text_starts_with(parser->at, text))
        return false;
    parser->at += strlen(text);
    return true;
}

static bool wanted(Parser *parser, const char *what) {
    if (!*parser->at)
        return fail(parser->failure, "%s is missing at the end", what);
    return fail(parser->failure, "expected %s at '%.20s'", what, parser->at);
}

static bool expect(Parser *parser, const char *text) {
    OWNED char *quoted = text_format("'%s'", text);
    return accept(parser, text) || wanted(parser, quoted);
}

static bool parse_binary(Parser *parser, int weakest, double *value);

// call: NAME "(" binary ["," binary] ")"
static bool parse_call(Parser *parser, const char *name, double *value) {
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (strcmp(name, functions[i].name) != 0)
            continue;
        double a = 0, b = 0;
        if (!parse_binary(parser, 1, &a) ||
            (functions[i].of_two && !(expect(parser, ",") && parse_binary(parser, 1, &b))))
            return false;
        *value = functions[i].of_two ? functions[i].of_two(a, b) : functions[i].of_one(a);
        return expect(parser, ")");
    }
    return fail(parser->failure, "there is no function '%s'", name);
}

static bool parse_name(Parser *parser, double *value) {
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || *parser->at == '_' || *parser->at == '.')
        parser->at++;
    OWNED char *name = text_format("%.*s", (int)(parser->at - start), start);
    if (accept(parser, "("))
        return parse_call(parser, name, value);
    return parser->lookup(name, parser->scope, value) ||
           fail(parser->failure, "there is no name '%s'", name);
}

static bool starts_number(const char *text) {
    return isdigit((unsigned char)text[0]) || (text[0] == '.' && isdigit((unsigned char)text[1]));
}

// operand: {"-"} (NUMBER | NAME | call | "(" binary ")")
static bool parse_operand(Parser *parser, double *value) {
    double sign = 1;
    while (accept(parser, "-"))
        sign = -sign;
    bool parsed = true;
    if (accept(parser, "("))
        parsed = parse_binary(parser, 1, value) && expect(parser, ")");
    else if (isalpha((unsigned char)*parser->at))
        parsed = parse_name(parser, value);
    else if (starts_number(parser->at))
        *value = strtod(parser->at, (char **)&parser->at);
    else
        return wanted(parser, "a number or a name");
    *value *= sign;
    return parsed;
}

static bool accept_operator(Parser *parser, int weakest, Operator *chosen) {
    for (*chosen = 0; *chosen < COUNT_OF(operators); ++*chosen)
        if (operators[*chosen].precedence >= weakest && accept(parser, operators[*chosen].text))
            return true;
    return false;
}

// binary: operand {OPERATOR operand}
static bool parse_binary(Parser *parser, int weakest, double *value) {
    if (++parser->depth > DEEPEST)
        return fail(parser->failure, "it is nested too deeply");
    if (!parse_operand(parser, value))
        return false;
    for (Operator chosen; accept_operator(parser, weakest, &chosen);) {
        double right = 0;
        if (!parse_binary(parser, operators[chosen].precedence + 1, &right))
            return false;
        *value = apply(chosen, *value, right);
    }
    parser->depth--;
    return true;
}

bool expression_evaluate(const char *text, NameLookup *lookup, const void *scope, double *value,
                         Failure *failure) {
    Parser parser = {text, lookup, scope, failure, 0};
    *value = 0;
    return parse_binary(&parser, 1, value) && (!*parser.at || wanted(&parser, "an operator"));
}
