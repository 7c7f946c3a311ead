#include "api.h"

#if defined(PROGSG_IMPLEMENTATION) && !defined(PROGSG__IMPLEMENTED)
#define PROGSG__IMPLEMENTED

#include "base/job.h"
#include "graph/kernel.h"
#include "design/space.h"
#include "model/estimator.h"

#endif /* PROGSG_IMPLEMENTATION */
