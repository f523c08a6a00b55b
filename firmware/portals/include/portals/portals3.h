// Where Cray's systems keep the header.
#pragma once

#include <portals3.h>
