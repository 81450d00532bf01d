/* The standard headers that course programs count on wb.h to bring. */
#ifndef WB_STANDARD_H
#define WB_STANDARD_H

/* Programs define these as macros, and the standard headers use some of them as names. */
#pragma push_macro("in")
#pragma push_macro("out")
#pragma push_macro("value")
#pragma push_macro("input")
#pragma push_macro("output")
#pragma push_macro("data")
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("count")
#pragma push_macro("size")
#undef in
#undef out
#undef value
#undef input
#undef output
#undef data
#undef min
#undef max
#undef count
#undef size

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

#pragma pop_macro("in")
#pragma pop_macro("out")
#pragma pop_macro("value")
#pragma pop_macro("input")
#pragma pop_macro("output")
#pragma pop_macro("data")
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("count")
#pragma pop_macro("size")

#endif
