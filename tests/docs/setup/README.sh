# The reader is at the top of a built checkout, and has some submissions.
ln -s "$CHECKOUT/build" "$SOURCE/examples" .
mkdir submissions
cp "$SOURCE/tests/solutions/vector-add.cu" submissions/ada.cu
