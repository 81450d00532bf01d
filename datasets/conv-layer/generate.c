#include "support/dataset.h"
#include "support/random.h"

#include <math.h>

typedef struct {
    int32_t images, channels, height, width, filters, side;
} Shape;

// One filter on one image, at one place.
static double convolve_at(Shape shape, const float *image, const float *filter, int row,
                          int column) {
    double sum = 0;
    for (int channel = 0; channel < shape.channels; channel++)
        for (int y = 0; y < shape.side; y++)
            for (int x = 0; x < shape.side; x++)
                sum += (double)*filter++ *
                       image[(channel * shape.height + row + y) * shape.width + column + x];
    return sum;
}

// Gives the end of what it wrote.
static float *add_pooled_map(Shape shape, const float *image, const float *filter, float bias,
                             float *output) {
    for (int row = 0; row + shape.side < shape.height; row += 2) {
        for (int column = 0; column + shape.side < shape.width; column += 2) {
            double largest = 0; // which is also the ReLU
            for (int corner = 0; corner < 4; corner++)
                largest = fmax(largest, bias + convolve_at(shape, image, filter, row + corner / 2,
                                                           column + corner % 2));
            *output++ = (float)largest;
        }
    }
    return output;
}

static void add_dataset(Shape shape) {
    begin_dataset("%d image%s of %d x %d x %d, %d filter%s of %d x %d", shape.images,
                  shape.images > 1 ? "s" : "", shape.channels, shape.height, shape.width,
                  shape.filters, shape.filters > 1 ? "s" : "", shape.side, shape.side);
    const size_t image_size = (size_t)shape.channels * shape.height * shape.width;
    const size_t filter_size = (size_t)shape.channels * shape.side * shape.side;
    const size_t count = (size_t)shape.images * shape.filters *
                         ((shape.height - shape.side + 1) / 2) *
                         ((shape.width - shape.side + 1) / 2);
    float *images = random_thousandths(shape.images * image_size, 0, 1);
    float *weights = random_thousandths(shape.filters * filter_size, -1, 1);
    float *biases = random_thousandths(shape.filters, -1, 1);
    // The first filter's map is never all zeros, which would hide every mistake.
    for (size_t i = 0; i < filter_size; i++)
        weights[i] = fabsf(weights[i]);
    biases[0] = fabsf(biases[0]);
    float *output = new_floats(count), *end = output;
    for (int image = 0; image < shape.images; image++)
        for (int filter = 0; filter < shape.filters; filter++)
            end = add_pooled_map(shape, images + image * image_size, weights + filter * filter_size,
                                 biases[filter], end);
    record_number("products", 4.0 * (double)count * (double)filter_size);
    save_integers("shape.raw",
                  (int32_t[]){shape.images, shape.channels, shape.height, shape.width,
                              shape.filters, shape.side},
                  6);
    save_floats("images.raw", images, shape.images * image_size);
    save_floats("weights.raw", weights, shape.filters * filter_size);
    save_floats("biases.raw", biases, shape.filters);
    save_floats("output.raw", output, count);
}

void generate_datasets(void) {
    add_dataset((Shape){1, 1, 2, 2, 1, 1});
    add_dataset((Shape){1, 1, 6, 8, 1, 3});
    add_dataset((Shape){1, 3, 9, 7, 2, 3});
    add_dataset((Shape){3, 2, 8, 41, 3, 2});
    add_dataset((Shape){2, 1, 40, 10, 5, 7});
    add_dataset((Shape){2, 4, 36, 36, 6, 5});
}

void generate_large_dataset(void) {
    add_dataset((Shape){shrunk(512, 1), 4, 40, 40, 16, 7});
}
