# The table of harnesses, the default first. Each has a driver in src/measure/drivers/<name>.c.
function(_myelin_harnesses result)
  set(${result} myelin google catch2 nvbench text command PARENT_SCOPE)
endfunction()
