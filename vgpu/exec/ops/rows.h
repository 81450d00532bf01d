// After handlers.h has served, turns each row of a .def file into an entry of its table.
#undef OP1
#undef OP2
#undef OP3
#undef OP4
#undef TEST1
#undef TEST2
#undef SELECT
#undef LOGIC

#define OP1(name, D, A, x) {#name, {#D, #A}, run_##name},
#define OP2(name, D, A, B, x) {#name, {#D, #A, #B}, run_##name},
#define OP3(name, D, A, B, C, x) {#name, {#D, #A, #B, #C}, run_##name},
#define OP4(name, D, A, B, C, E, x) {#name, {#D, #A, #B, #C, #E}, run_##name},
#define TEST1(name, T, x) {#name, {"pred", #T}, run_##name},
#define TEST2(name, T, x) {#name, {"pred", #T, #T}, run_##name},
#define SELECT(name, T) {#name, {#T, #T, #T, "pred"}, run_##name},
#define LOGIC(name, sources, x) {#name, {"pred", "pred", LOGIC_SOURCE_##sources}, run_##name},
#define LOGIC_SOURCE_1 ""
#define LOGIC_SOURCE_2 "pred"
