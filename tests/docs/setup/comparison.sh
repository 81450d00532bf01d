# The reader has a built program and a dataset.
cp "$SOURCE"/tests/install/course/*.raw .
cc "$SOURCE/tests/install/course/negate.c" -o lab -I "$CHECKOUT/build/include" "$CHECKOUT/build/lib/libwb.so"
