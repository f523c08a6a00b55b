// The original includes glibc's <features.h>.
#pragma once
