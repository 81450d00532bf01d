// Uses every call form, and asserts what each gives. It is built as C, as C++, as lean C++ and by
// nvcc, among macros and globals with the names that students choose.
#undef NDEBUG
#define in 1
#define out 2
#define data 3
#define value 4
#define input 5
#define output 6
#define rows 7
#define width 8
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define DEBUG 1
#define GPU 1

#include <gputk.h>

#define w 9
#define p 10
#define size 11
#define wbCheck(call) (call)

int count, vector, string, clamp;

static wbArg_t arguments(const char *expected, const char *type) {
    const char *words[] = {"forms", "-e", expected, "-t", type};
    return wbArg_read(type ? 5 : 3, (char **)words);
}

static void import_floats(void) {
    float table[] = {1.5f, 2, 3, 4, 5, 6};
    wbExport("table.csv", table, 2, 3);
    int height, length;
    float *matrix = (float *)wbImport("table.csv", &height, &length);
    assert(height == 2 && length == 3 && matrix[0] == 1.5f && matrix[5] == 6);
    assert(matrix[6 + 4095] == 0);
    float *uncast = wbImport("table.csv", &length);
    assert(length == 6 && uncast[0] == 1.5f);
    float *named = (float *)wbImport("table.csv", &length, "Real");
    assert(named[5] == 6);
    assert(wbSolution(arguments("table.csv", "matrix"), matrix, 2, 3));
    assert(wbSolution(arguments("table.csv", NULL), (void *)matrix, 2, 3));
    assert(!wbSolution(arguments("table.csv", "matrix"), matrix, 3, 2));
    free(matrix), free(uncast), free(named);
}

static void import_integers(void) {
    const int numbers[] = {16777217, 7};
    wbExport("numbers.txt", wbExportKind_raw, numbers, 2, 1, wbType_integer);
    int length;
    int *named = (int *)wbImport("numbers.txt", &length, "Integer");
    int *other = (int *)wbImport("numbers.txt", &length, NULL, "integral_vector");
    assert(length == 2 && named[0] == 16777217 && other[1] == 7);
    assert(wbSolution(arguments("numbers.txt", NULL), (unsigned *)named, 2));
    assert(wbSolution(arguments("numbers.txt", "integral_vector"), (void *)named, 2));
    assert(!wbSolution(arguments("numbers.txt", "vector"), named, 2));
    other[0] = 7, other[1] = 16777217;
    assert(wbSolution(arguments("numbers.txt", "integral_vector/sorted"), other, 2));
    assert(wbSolution(arguments("numbers.txt", "integral_vector/sorted"), named, 2) &&
           named[1] == 7);
    free(named), free(other);
#ifdef __cplusplus
    unsigned *cast = (unsigned *)wbImport("numbers.txt", &length);
    assert(cast[0] == 16777217);
    free(cast);
#endif
}

static void import_text(void) {
    wbExport_text("words.txt", "to be", 5);
    wbExport_text("flag.raw", "3\n", 2);
    int length;
    char *words = (char *)wbImport("words.txt", &length, "Text");
    assert(length == 5 && strcmp(words, "to be") == 0 && wbImport_flag("flag.raw") == 3);
    assert(wbSolution(arguments("words.txt", "text"), words, 5));
    words[0] = 'n';
    assert(!wbSolution(arguments("words.txt", NULL), words, 5));
    free(words);
#ifdef __cplusplus
    words = (char *)wbImport("words.txt", &length);
    assert(strcmp(words, "to be") == 0);
    free(words);
#endif
}

static void images(void) {
    gpuTKImage_t made = gpuTKImage_new(2, 1);
    gpuTKImage_getData(made)[4] = 1;
    gpuTKExport("image.ppm", made);
    wbImage_t read = wbPPM_import("image.ppm"), again = wbImport("image.ppm");
    assert(wbImage_getWidth(read) == 2 && wbImage_getHeight(read) == 1);
    assert(wbImage_getChannels(read) == 3 && wbImage_getPitch(read) == 6);
    wbImage_setData(read, wbImage_getData(read));
    assert(gpuTKSolution(arguments("image.ppm", "image"), again));
    assert(wbSolution(arguments("image.ppm", NULL), wbImage_getData(read), 1, 2, 3));
    wbImage_t grey = wbImage_new(2, 1, 1, (float *)calloc(2, sizeof(float)));
    assert(!wbSolution(arguments("image.ppm", "image"), grey));
    free(wbImage_getData(read));
    wbImage_delete(read), wbImage_delete(again), wbImage_delete(grey), gpuTKImage_delete(made);
}

static void sparse(void) {
    int starts[] = {0, 1, 1, 4, 6}, columns[] = {3, 2, 0, 1, 1, 3};
    float values[] = {1, 2, 3, 4, 5, 6}, *jagged;
    int *order, *lengths, *diagonals, *jagged_columns;
    CSRToJDS(4, starts, columns, values, &order, &lengths, &diagonals, &jagged_columns, &jagged);
    const int wanted[] = {2, 3, 0, 1, 3, 2, 1, 0, 0, 3, 5, 2, 1, 3, 0, 3, 1};
    const float wanted_values[] = {2, 5, 1, 3, 6, 4};
    assert(memcmp(order, wanted, 4 * sizeof(int)) == 0);
    assert(memcmp(lengths, wanted + 4, 4 * sizeof(int)) == 0);
    assert(memcmp(diagonals, wanted + 8, 3 * sizeof(int)) == 0);
    assert(memcmp(jagged_columns, wanted + 11, 6 * sizeof(int)) == 0);
    for (int i = 0; i < 6; i++)
        assert(jagged[i] == wanted_values[i]);
    free(order), free(lengths), free(diagonals), free(jagged_columns), free(jagged);
}

static void generate(void) {
    char *here = wbDirectory_current(), *path = wbPath_join(here, "Lab/", 7, "mask.raw");
    assert(strcmp(path + strlen(here), "/Lab/7/mask.raw") == 0);
    wbRaw_GenerateParams_t mask = {5, 4, 2, 3, wbType_float};
    wbGenerateParams_t parameters;
    parameters.raw = mask;
    wbDataset_generate(path, wbExportKind_raw, parameters);
    int height, length;
    float *values = (float *)wbImport(path, &height, &length);
    assert(height == 5 && length == 4 && values[0] != values[1]);
    assert(values[19] >= 2 && values[19] <= 3);
    assert(access(wbDirectory_create("Lab/a/b"), W_OK) == 0);
    free(here), free(path), free(values);

    wbCSV_GenerateParams_t table = {3, 2, wbType_integer, 7, 7};
    const char *const files[] = {"t.csv", "t.tsv", "by-name.csv"};
    const wbExportKind_t kinds[] = {wbExportKind_csv, wbExportKind_tsv, wbExportKind_unknown};
    parameters.csv = table;
    for (int i = 0; i < 3; i++) {
        wbDataset_generate(files[i], kinds[i], parameters);
        values = (float *)wbImport(files[i], &height, &length);
        assert(height == 3 && length == 2 && values[0] == 7 && values[5] == 7);
        free(values);
    }
}

int main(void) {
    wbTime_start(GPU, "all ", 1);
    gpuTKLog(DEBUG, "x", 1.5f, " ", 1e-7, (char)'c', (bool)1, -3, 4u, (size_t)5, (short)6);
#if defined(__cplusplus) && !defined(WB_LEAN)
    cout << std::flush;
    wbLog(INFO, std::string("a string"));
    assert(wbString().empty() && gpuTKString(7) == "7");
    assert(wbString("a", 1.5f, true, std::string("b"), 'c') == "a1.5Truebc");
    assert(wbString(std::vector<int>{1, 2}, std::vector<std::string>{"x"}) == "{1, 2}{\"x\"}");
#elif defined(_GLIBCXX_IOSTREAM)
#error "WB_LEAN must leave out the C++ headers"
#endif
    wbAssert(count == 1);
    import_floats();
    import_integers();
    import_text();
    images();
    sparse();
    generate();
    gpuTKTime_stop(GPU, "all 1");
#ifdef __CUDACC__
    cudaThreadSynchronize();
#endif
    return 0;
}
