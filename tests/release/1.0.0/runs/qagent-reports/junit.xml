<?xml version='1.0' encoding='utf-8'?>
<testsuites name="QAgent" failures="4" errors="1" skipped="1" tests="7" time="3.306">
  <testsuite name="Harbour Club" timestamp="2026-12-29T10:16:53+00:00" failures="4" errors="1" skipped="1" tests="7" time="3.306">
    <properties>
      <property name="url" value="http://app.test" />
    </properties>
    <testcase name="roll" classname="Harbour Club" time="1.298">
      <failure message="Expected: &quot;Leeds&quot;. Seen: it shows &quot;Ada Bath Remove Renew&quot;">Step 3: verify the row for Ada shows "Leeds"
Expected: "Leeds"
Seen: it shows "Ada Bath Remove Renew"
Cause: the app misbehaved: it does not show what the step expects</failure>
      <system-out>s1 passed: login
s2 passed: navigate /members
s3 failed: verify the row for Ada shows "Leeds"
s4 skipped: verify the first member is Ada
s5 skipped: verify the table has 2 rows
s6 skipped: click Renew, expect 'Renewed' is shown
Trace: qagent-reports/traces/2026-12-29-101653-flow-1.zip
[[ATTACHMENT|qagent-reports/screenshots/2026-12-29-101653-flow-1-s3.png]]
</system-out>
    </testcase>
    <testcase name="Fees: summer &amp; winter" classname="Harbour Club" time="1.036">
      <failure message="Expected: &quot;Due: 42 pounds&quot;. Seen: the nearest text is &quot;Due: 18 pounds&quot;">Step 3: verify 'Due: 42 pounds' is shown
Expected: "Due: 42 pounds"
Seen: the nearest text is "Due: 18 pounds"
Cause: the app misbehaved: it does not show what the step expects</failure>
      <system-out>s1 passed: navigate /sums
s2 passed: click Add up
s3 failed: verify 'Due: 42 pounds' is shown
Trace: qagent-reports/traces/2026-12-29-101653-flow-2.zip
[[ATTACHMENT|qagent-reports/screenshots/2026-12-29-101653-flow-2-s3.png]]
</system-out>
    </testcase>
    <testcase name="locker" classname="Harbour Club" time="1.693">
      <failure message="Expected: &quot;brass seven early boathouse&quot;. Seen: the nearest text is &quot;brass none early boathouse&quot;">Step 3: verify 'brass seven early boathouse' is shown
Expected: "brass seven early boathouse"
Seen: the nearest text is "brass none early boathouse"
Cause: the app misbehaved: it does not show what the step expects</failure>
      <system-out>s1 passed: login
s2 passed: navigate /locker
s3 failed: verify 'brass seven early boathouse' is shown
Trace: qagent-reports/traces/2026-12-29-101653-flow-3.zip
[[ATTACHMENT|qagent-reports/screenshots/2026-12-29-101653-flow-3-s3.png]]
</system-out>
    </testcase>
    <testcase name="join" classname="Harbour Club" time="1.037">
      <failure message="Expected: &quot;Hull&quot;. Seen: it shows &quot;Cleo ilevovyt Nowhere Remove&quot;">Step 3: click Add, expect the row for Cleo {{unique}} shows "Hull"
Expected: "Hull"
Seen: it shows "Cleo ilevovyt Nowhere Remove"
Cause: the app misbehaved: it does not show what the step expects</failure>
      <system-out>s1 passed: navigate /members
s2 passed: fill Name with "Cleo {{unique}}"
s3 failed: click Add, expect the row for Cleo {{unique}} shows "Hull"
a1 passed: after: request DELETE /api/visitors
Trace: qagent-reports/traces/2026-12-29-101653-flow-4.zip
[[ATTACHMENT|qagent-reports/screenshots/2026-12-29-101653-flow-4-s3.png]]
</system-out>
    </testcase>
    <testcase name="leave" classname="Harbour Club" time="0.000">
      <skipped message="its parent &quot;join&quot; did not pass">its parent "join" did not pass</skipped>
      <system-out>s1 skipped: click Remove in the row for Bob
s2 skipped: verify Ada is listed but Bob is not</system-out>
    </testcase>
    <testcase name="home" classname="Harbour Club" time="0.718">
      <system-out>s1 passed: verify 'Sign in' is shown</system-out>
    </testcase>
    <testcase name="vague" classname="Harbour Club" time="0.611">
      <error message="this sentence takes several actions or real paraphrase, which needs a model. A wording that would work: one step for each action, such as {&quot;action&quot;: &quot;click&quot;, &quot;target&quot;: &quot;Save&quot;}">Step 1: do the usual
this sentence takes several actions or real paraphrase, which needs a model. A wording that would work: one step for each action, such as {"action": "click", "target": "Save"}</error>
      <system-out>s1 error: do the usual
Trace: qagent-reports/traces/2026-12-29-101653-flow-7.zip
[[ATTACHMENT|qagent-reports/screenshots/2026-12-29-101653-flow-7-s1.png]]
</system-out>
    </testcase>
    <system-err>Warning: qa/more.json: flow "vague": it checks nothing, so it passes whatever the app shows. Add "expect" to a step, or a verify step.</system-err>
  </testsuite>
</testsuites>
