package expr

// OpNow names the call that stands for the time of the statement. Its argument is a literal with the
// time of the analysis, for what needs a constant then. A plan that runs later is given the time of that run.
const OpNow = "statement_time"
