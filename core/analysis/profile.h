#pragma once

#include "core/model/session.h"

#include <string>
#include <vector>

namespace tensorscope {

/// What an op, or a group of them, took in one run.
struct ProfileRow {
    std::string name;
    /// Empty for a group.
    std::string opName = {};
    Index runs = 0;
    /// A call or a loop has only what it takes besides the ops of its body.
    double seconds = 0;
    double flops = 0;
    /// Of the tensors that it gave. A fused step makes only those of its last op.
    double bytes = 0;
    /// The op that leads the fused step of which this is a part; else empty. They share its time by their FLOPs.
    std::string fusedWith = {};
};

/// A step on a time line that has no gaps.
struct ProfileEvent {
    /// Its leading op, among the Profile's.
    std::size_t op;
    double start;
    double seconds;
};

struct Profile {
    /// In the order in which they first ran. What is the same in every run is computed beforehand, and is not here.
    std::vector<ProfileRow> ops;
    /// These have the slowest first. A scope has all that lies below it; one that has every op is left out.
    std::vector<ProfileRow> scopes;
    std::vector<ProfileRow> opTypes;
    ProfileRow total;
    /// The first 200,000 to end, and the calls around those.
    std::vector<ProfileEvent> events;
};

/// Rehearses the optimized job once to warm up and then `runs` times, and gives the fastest.
Profile profileOf(Session& session, Job job, int runs, Progress& progress);

std::vector<ProfileRow> slowestFirst(std::vector<ProfileRow> rows);

/// In the Trace Event format, which Perfetto opens.
std::string traceText(const Profile& profile);
void writeTrace(const std::string& path, const Profile& profile);

}  // namespace tensorscope
