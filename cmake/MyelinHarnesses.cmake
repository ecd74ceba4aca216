# The table of harnesses, the default first. Each has a driver in src/drivers/<name>.c.
function(_myelin_harnesses result)
  set(${result} myelin google nvbench command PARENT_SCOPE)
endfunction()
