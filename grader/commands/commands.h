// The commands of `wb`. Each takes its own name as argv[0], and returns the exit status.
#pragma once

int command_serve(int argc, char **argv);
int command_list(int argc, char **argv);
int command_new(int argc, char **argv);
int command_test(int argc, char **argv);
int command_run(int argc, char **argv);
int command_build(int argc, char **argv);
int command_exec(int argc, char **argv);
int command_bench(int argc, char **argv);
int command_datasets(int argc, char **argv);
int command_copy(int argc, char **argv);
int command_pack(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_grade(int argc, char **argv);
int command_gradescope(int argc, char **argv);
int command_doctor(int argc, char **argv);
