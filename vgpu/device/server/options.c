// The arguments that wb gives the device process:
//
//   --capability N       pose as the card that is nearest to it: 86 for 8.6
//   --gpus N             as that many of them
//   --threads N          run blocks on this many, or on a share of them while wb runs other jobs
//   --junk BYTE          fill unwritten memory with this
//   --lineage            report which launches fed the read-backs
//   --disturb N,N,...    likewise, and change the first N read-backs of each group
//   --ignore N,N,...     likewise, and leave those out
//   --watch JSON         report where a value came from, and what a thread did
#include <getopt.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/cores.h"
#include "device/server/server.h"

static bool read_group_counts(const char *text, uint32_t counts[VGPU_READ_BACK_GROUPS]) {
    for (int group = 0; group < VGPU_READ_BACK_GROUPS; group++) {
        char *end;
        counts[group] = strtoul(text, &end, 10);
        if (end == text || *end != ',')
            return end != text && *end == '\0';
        text = end + 1;
    }
    return false;
}

static const _Atomic uint32_t *map_count_of_jobs(void) {
    void *count = mmap(NULL, sizeof(uint32_t), PROT_READ, MAP_SHARED, VGPU_JOB_COUNT_DESCRIPTOR, 0);
    return count == MAP_FAILED ? NULL : count;
}

bool vgpu_parse_options(int argc, char **argv, vgpu_options *options) {
    static const struct option KNOWN[] = {
        {"junk", required_argument, NULL, 'j'},
        {"lineage", no_argument, NULL, 'l'},
        {"disturb", required_argument, NULL, 'd'},
        {"ignore", required_argument, NULL, 'i'},
        {"watch", required_argument, NULL, 'w'},
        {"capability", required_argument, NULL, 'c'},
        {"gpus", required_argument, NULL, 'g'},
        {"threads", required_argument, NULL, 't'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", KNOWN, NULL)) != -1;) {
        switch (option) {
        case 'c':
            options->profile = vgpu_nearest_profile((int)strtol(optarg, NULL, 10));
            break;
        case 'g':
            options->gpus = strtoul(optarg, NULL, 10);
            break;
        case 't':
            options->threads = strtoul(optarg, NULL, 10);
            options->sharers = options->sharers ?: map_count_of_jobs();
            if (options->threads > VGPU_MOST_THREADS)
                return false;
            break;
        case 'j':
            options->has_junk = true;
            options->junk = strtoul(optarg, NULL, 0);
            break;
        case 'l':
            options->traces_lineage = true;
            break;
        case 'd':
        case 'i':
            options->traces_lineage = true;
            if (!read_group_counts(optarg, option == 'd' ? options->disturbed : options->ignored))
                return false;
            break;
        case 'w':
            options->watch = optarg;
            break;
        default:
            return false;
        }
    }
    return optind == argc;
}
