/* The standard headers that course programs count on wb.h to bring. */
#ifndef WB_STANDARD_H
#define WB_STANDARD_H

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

#ifdef WB_USE_OPENCL
#include <CL/opencl.h>
#endif

#if defined(__cplusplus) && !defined(WB_LEAN)
#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <vector>

/* Copies of wb.h from 2014 opened all of std, and programs of that time use these unqualified. */
namespace wbStreams {
using std::cerr;
using std::cout;
using std::endl;
} // namespace wbStreams
using namespace wbStreams;
#endif

#endif
