// The original includes glibc's <libintl.h>.
#pragma once
