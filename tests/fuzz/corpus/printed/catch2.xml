<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="a" catch2-version="3.5.2">
  <TestCase name="a &lt;b> &quot;c&quot;" filename="a.cpp" line="3">
    <Section name="s"><BenchmarkResults name="x" samples="10"><!-- ns --><mean value="1.5e+03"/></BenchmarkResults></Section>
    <BenchmarkResults name="y"><failed message="thrown"/></BenchmarkResults>
    <OverallResult success="true"/>
  </TestCase>
  <TestCase name="d"><Expression><Original>1 &amp;&amp; 0</Original></Expression><OverallResult success="false"/></TestCase>
</Catch2TestRun>
