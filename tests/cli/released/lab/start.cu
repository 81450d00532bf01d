int main() {
    // Write your code here.
}
