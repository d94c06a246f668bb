<?xml version='1.0' encoding='utf-8'?>
<testsuites name="QAgent" failures="0" errors="0" skipped="0" tests="3" time="2.009">
  <testsuite name="Harbour Club" timestamp="2026-12-29T10:17:00+00:00" failures="0" errors="0" skipped="0" tests="3" time="2.009">
    <properties>
      <property name="url" value="http://app.test" />
    </properties>
    <testcase name="Fees: summer &amp; winter" classname="Harbour Club" time="1.838">
      <system-out>s1 passed: navigate /sums
s2 passed: click Add up
s3 passed: verify 'Due: 42 pounds' is shown
Healed: step 2, getByRole('button', { name: 'Add up', exact: true }) → getByRole('button', { name: 'Add it all up', exact: true }) ("Add up" now reads "Add it all up"; it has the same id, neighbours, type, markup, order).</system-out>
    </testcase>
    <testcase name="join" classname="Harbour Club" time="0.761">
      <system-out>s1 passed: navigate /members
s2 passed: fill Name with "Cleo {{unique}}"
s3 passed: click Add, expect the row for Cleo {{unique}} shows "Hull"
a1 passed: after: request DELETE /api/visitors</system-out>
    </testcase>
    <testcase name="leave" classname="Harbour Club" time="0.105">
      <system-out>s1 passed: click Remove in the row for Bob
s2 passed: verify Ada is listed but Bob is not</system-out>
    </testcase>
  </testsuite>
</testsuites>
