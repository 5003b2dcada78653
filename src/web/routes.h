/* The routes, by name. Each file says what its own take and give. */
#pragma once

#include "web/route.h"

Route route_annotate;
Route route_calls;
Route route_chart;
Route route_diff;
Route route_diff_flame;
Route route_diff_matches;
Route route_fields;
Route route_flame;
Route route_functions;
Route route_markers;
Route route_matches;
Route route_report;
Route route_summary;
Route route_timeline;
Route route_trail;
Route route_tree;
Route route_tree_search;
Route route_types;
Route route_uses;
