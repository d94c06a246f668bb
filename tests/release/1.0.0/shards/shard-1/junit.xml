<?xml version='1.0' encoding='utf-8'?>
<testsuites name="QAgent" failures="0" errors="0" skipped="0" tests="2" time="1.217">
  <testsuite name="Harbour Club" timestamp="2026-12-29T10:16:58+00:00" failures="0" errors="0" skipped="0" tests="2" time="1.217">
    <properties>
      <property name="url" value="http://app.test" />
    </properties>
    <testcase name="roll" classname="Harbour Club" time="1.072">
      <system-out>s1 passed: login
s2 passed: navigate /members
s3 passed: verify the row for Ada shows "Leeds"
s4 passed: verify the first member is Ada
s5 passed: verify the table has 2 rows
s6 passed: click Renew, expect 'Renewed' is shown</system-out>
    </testcase>
    <testcase name="locker" classname="Harbour Club" time="0.803">
      <system-out>s1 passed: login
s2 passed: navigate /locker
s3 passed: verify 'brass seven early boathouse' is shown</system-out>
    </testcase>
  </testsuite>
</testsuites>
