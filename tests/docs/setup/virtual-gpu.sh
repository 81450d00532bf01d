# The reader has an installed wb and a CUDA program.
ln -s "$CHECKOUT/build" PREFIX
echo '__global__ void kernel() {} int main() { kernel<<<1, 1>>>(); }' >program.cu
