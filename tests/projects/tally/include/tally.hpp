#pragma once

int level();
const char *optimised();
