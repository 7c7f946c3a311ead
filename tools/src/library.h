#include "api.h"

#if defined(PROGSG_IMPLEMENTATION) && !defined(PROGSG__IMPLEMENTED)
#define PROGSG__IMPLEMENTED

/* The parts that define the public functions. Each includes the earlier parts that it uses. */
#include "graph/kernel.h"
#include "design/create.h"
#include "design/point.h"
#include "design/emit.h"
#include "design/baseline.h"
#include "model/estimator.h"
#include "model/embed.h"
#include "measure/import.h"
#include "measure/learn.h"
#include "search/explain.h"
#include "search/check.h"
#include "search/choices.h"
#include "search/explore.h"
#include "search/rerank.h"

#endif /* PROGSG_IMPLEMENTATION */
