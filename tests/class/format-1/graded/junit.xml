<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="lab">
  <testsuite name="ann_1" tests="3" failures="0" errors="0" skipped="0">
    <testcase classname="ann_1" name="dataset 0"/>
    <testcase classname="ann_1" name="dataset 1"/>
    <testcase classname="ann_1" name="No errors found"/>
  </testsuite>
  <testsuite name="bo_2" tests="3" failures="1" errors="0" skipped="0">
    <testcase classname="bo_2" name="dataset 0"/>
    <testcase classname="bo_2" name="dataset 1"><failure type="wrong-answer" message="The solution did not match the expected results at row 256. Expecting 913 but got 0. 44 of 300 values differ."/></testcase>
    <testcase classname="bo_2" name="No errors found"/>
  </testsuite>
  <testsuite name="cy_3" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="cy_3" name="submission"><error type="grader-error" message="There is no CUDA source to grade."/></testcase>
  </testsuite>
</testsuites>
