"""The memory that Python, the integrator and a system's routines share.

A row holds one number for each lane. A block of rows is the state, then the integral of the divergence, then the
tangent vectors one after another.
"""

LANES = 16  # in a pack; or just one, for a run that is alone
PACKS = 2  # that take turns
BATCH = PACKS * LANES

# What a system's routine can be asked to do, given a source block, a target block and the context.
STEP = 0  # target = the source after a Runge-Kutta step; also its errors, and WATCH at its end
FIELD = 1  # target = the derivatives (a map: the next values) of the source
WATCH = 2  # each surface's GAP and RATE; while a surface holds, its gap is the margin left until release
FIND_MODES = 3  # the side of each surface that the source lies on
JUMP = 4  # cross the FIRED surfaces in place
RELEASE = 5  # in SELECTED lanes, free the surfaces that cannot hold
PROJECT = 6  # in SELECTED lanes, put the source and its tangents exactly onto the surfaces that hold
ROUNDING = 7  # target = each derivative's rounding error in units of the precision, given the variables' there
QUICK_STEP = 8  # a STEP with a full set of tangents, whose matrix is found in single precision

# The context: these rows, SURFACE_ROWS for each surface, the parameters, an error for each variable, what the
# steep parts missed, and a result for each tangent: its squared relative error after a STEP, its delay after a JUMP.
CLOCK, STEP_SIZE, SELECTED, CONTEXT_ROWS = range(4)
MODE, FIRED, GAP, RATE, START_GAP, START_RATE, PEAK_GAP, PEAK_MARGIN, PEAK_RATE, SURFACE_ROWS = range(10)

KINK, SWITCH, IMPACT = range(3)

# A run's plan. Nothing is recorded before the time TRANSIENT. The parameters and the start state follow.
START, TRANSIENT, END, MAX_STEP, STEP_LIMIT, TOLERANCE, SAMPLE_START, SAMPLE_INTERVAL, SECTION_LEVEL = range(9)
PLAN_ROWS = SECTION_LEVEL + 1

# A run's outcome. The final state follows it.
STATUS, TIME, STEPS, CYCLES, LAST_MOVED, WORST_ERROR, IMPACTS, MARKS, SAMPLES, OUTCOME_ROWS = range(10)

RUNNING, FINISHED, BLEW_UP, SINGULAR, TRAPPED, TOO_STIFF, BEYOND_WALL = range(7)

# A history entry: time averages over one stretch of the run. Each tangent's log growth follows, then its collapses.
WEIGHT, MEAN_TIME, SPEED, MOVING, DIVERGENCE, HISTORY_ROWS = range(6)

NO_SECTION, STROBE, PEAKS, CROSSING, AT_IMPACTS = range(5)

# The last eighth of a history is run this much more accurately, which shows what the tolerance did to the rest.
FINER_TAIL = 5
