# Tests a student's repository on every push. Save it as .github/workflows/wb.yml in the template
# repository, and set the organisation's variable WB_WHEEL to the address of your course's wheel.
# The student can edit this file, so its result is feedback, and never the grade.
name: wb test
on: [push, workflow_dispatch]
permissions:
  contents: read
concurrency:
  group: wb-${{ github.ref }}
  cancel-in-progress: true
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - name: Install wb
        env:
          WB_WHEEL: ${{ vars.WB_WHEEL }}
        run: |
          python3 -m venv "$RUNNER_TEMP/wb"
          "$RUNNER_TEMP/wb/bin/pip" install "${WB_WHEEL:?set this variable to the address of the wheel}"
      - name: Test
        run: |
          "$RUNNER_TEMP/wb/bin/wb" test --html "$RUNNER_TEMP/result.html"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: result
          path: ${{ runner.temp }}/result.html
