# Writes OUTPUT: a row for each version of each driver call, from the typedefs under INCLUDE.
cmake_minimum_required(VERSION 3.22)

file(READ ${INCLUDE}/cudaTypedefs.h text)
string(REGEX MATCHALL "\\*PFN_cu[A-Za-z0-9]+_v[0-9]+\\)" rows "${text}")
list(REMOVE_DUPLICATES rows)
list(TRANSFORM rows REPLACE "\\*PFN_([A-Za-z0-9]+)_v([0-9]+)\\)" "{\"\\1\", \\2},\n")
list(JOIN rows "" table)
file(WRITE ${OUTPUT} "${table}")
