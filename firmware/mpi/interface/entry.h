// What the generated entry points use.
#pragma once

#include "../tasks.h"
#include "../threads.h"

int wmpi_raise_Win(MPI_Win win, int code, const char* call);
int wmpi_raise_File(MPI_File file, int code, const char* call);

int wmpi_make_complete(const MPI_Status* status, MPI_Request* request);

// A split call does its work at its beginning, and the file keeps the status until its end.
int wmpi_check_unsplit(MPI_File file);
int wmpi_begin_split(MPI_File file, const MPI_Status* status);
int wmpi_end_split(MPI_File file, MPI_Status* status);
