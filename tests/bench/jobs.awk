# Prints the dump of a trace of the jobs example, in which `count` jobs are queued, run and finished.
BEGIN {
  print "Trace jobs v2"
  for (id = 1; id <= 50; id++) print "String id=" id " text=\"name " id "\""
  print "Stack id=1\n\tpc=4096 function=1 line=10"
  for (job = 1; job <= count; job++) {
    print "Queue dt=" job % 997 " job=" job " name=" job % 50 + 1 " priority=" job % 7 - 3 " stack=1"
    print "Start dt=" job % 89 " job=" job " worker=" job % 8 " memory=" job % 4096 * 1024
    print "Finish dt=" job % 20011 " job=" job " outcome=" job % 3 " slack=" job % 601 - 300
  }
}
