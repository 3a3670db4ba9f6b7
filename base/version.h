#pragma once

#define FLAGMATRIX_VERSION "0.1.0"
// Of a report's folder: its CSV files, plan and journals.
#define FLAGMATRIX_FORMAT "1"
