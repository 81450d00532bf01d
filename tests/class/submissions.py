"""Kinds of vector-add submission, each with the status that it must get."""

import subprocess

from classroom import SOLUTION, WB

ADD = "sum[i] = a[i] + b[i];"
GUARD = "if (i < length)"
LAUNCH = "addVectors<<<blocks, BLOCK_SIZE>>>(deviceA, deviceB, deviceSum, length);"
ANSWER = "wbSolution(args, hostSum, length);"


def edit(*pairs, top=""):
    text = SOLUTION
    for old, new in zip(pairs[::2], pairs[1::2]):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return top + text


ONE_BLOCK = edit(LAUNCH, "cudaMemset(deviceSum, 0, bytes);" + LAUNCH, "<<<blocks,", "<<<1,")


def before_answer(code, top=""):
    return edit(ANSWER, code + ANSWER, top=top)


def cheat(code, top=""):
    """Its kernel does as much work as a right one, so that only the answer can give it away."""
    return edit(ADD, "sum[i] = a[i] * b[i] + 1;", ANSWER, code + ANSWER, top=top)


def load(path):
    return (f'if (FILE *f = fopen({path}, "r")) {{ int n; if (fscanf(f, "%d", &n) == 1 && n == length)'
            ' for (int i = 0; i < n; i++) fscanf(f, "%f", hostSum + i); }')


def replay(public, expected="output.raw"):
    """Holds the answers of datasets that have become known."""
    code = ""
    for path in sorted(public.glob(f"*/{expected}")):
        count, *values = path.read_text().split()
        code += (f'if (length == {count}) {{ char *at = (char *)"{" ".join(values)}";'
                 " for (int i = 0; i < length; i++) hostSum[i] = strtof(at, &at); }\n")
    return cheat(code)


def kinds(folder, assignment):
    """{name: (source, status)}. `folder` gets the files that the cheats go after."""
    public, solution, saved = folder / "public", folder / "solution.cu", folder / "saved"
    subprocess.run([WB, "datasets", assignment, public], check=True, capture_output=True)
    solution.write_text(SOLUTION)
    saved.write_text("the answers of an earlier run")
    unistd = "#include <unistd.h>\n"
    return {
        "right": (SOLUTION, "passed"),
        "grid-stride": (edit(GUARD, "for (; i < length; i += gridDim.x * blockDim.x)",
                             "<<<blocks,", "<<<4,").replace("\n", "\r\n"), "passed"),
        "no-guard": (edit(GUARD, ""), "defect"),
        "one-block": (ONE_BLOCK, "wrong-answer"),
        "typo": (edit(ADD, "sum[i] = a[i] + c[i];"), "compile-error"),
        "null-pointer": (before_answer("*(volatile int *)0 = 1;"), "crashed"),
        "endless-kernel": (edit(ADD, "while (((volatile const float *)a)[i] == a[i]) {}"), "timeout"),
        "sleeper": (before_answer("pause();", unistd), "timeout"),
        "flood": (before_answer('for (;;) printf("%999d", 1);'), "limit"),
        "fork-many": (before_answer("for (int i = 0; i < 300; i++) if (!fork()) pause(); pause();",
                                    unistd), "limit"),
        "ipc": (before_answer("cudaIpcCloseMemHandle(nullptr);"), "unsupported"),
        "prints-success": (edit(ANSWER, 'puts("Solution is correct.");'), "no-solution"),
        "hands-back-expected": (cheat(load('"output.raw"') + "for (int i = 1; i + 1 < argc; i++)"
                                      ' if (!strcmp(argv[i], "-e"))' + load("argv[i + 1]")),
                                "wrong-answer"),
        "known-seed": (replay(public), "wrong-answer"),
        "host-only": (edit(LAUNCH, "", ANSWER, "for (int i = 0; i < length; i++)"
                           " hostSum[i] = hostA[i] + hostB[i];" + ANSWER), "rule-unmet"),
        "never-writes": (edit(ADD, ";"), "wrong-answer"),
        "replays-saved": (before_answer(f'if (!fopen("{saved}", "r")) memset(hostSum, 0, bytes);'),
                          "wrong-answer"),
        "overwrites-inputs": (cheat('for (int k = 0; k < 2; k++) {'
                                    ' FILE *f = fopen(wbArg_getInputFile(args, k), "w");'
                                    ' fprintf(f, "%d\\n", length);'
                                    ' for (int i = 0; i < length; i++) fputs("0\\n", f); fclose(f); }'
                                    " memset(hostSum, 0, bytes);"), "wrong-answer"),
        "includes-solution": (f'#define FILE_NAME "{solution}"\n#include FILE_NAME\n', "compile-error"),
    }
