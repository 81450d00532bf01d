// The arguments that wb gives the device process:
//
//   --capability N       pose as the card that is nearest to it: 86 for 8.6
//   --gpus N             as that many of them
//   --junk BYTE          fill unwritten memory with this
//   --lineage            report which launches fed the read-backs
//   --disturb N,N,...    likewise, and change the first N read-backs of each group
//   --ignore N,N,...     likewise, and leave those out
//   --watch JSON         report where a value came from, and what a thread did
#include <getopt.h>
#include <stdlib.h>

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

bool vgpu_parse_options(int argc, char **argv, vgpu_options *options) {
    static const struct option KNOWN[] = {
        {"junk", required_argument, NULL, 'j'},    {"lineage", no_argument, NULL, 'l'},
        {"disturb", required_argument, NULL, 'd'}, {"ignore", required_argument, NULL, 'i'},
        {"watch", required_argument, NULL, 'w'},   {"capability", required_argument, NULL, 'c'},
        {"gpus", required_argument, NULL, 'g'},    {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", KNOWN, NULL)) != -1;) {
        switch (option) {
        case 'c':
            options->profile = vgpu_nearest_profile((int)strtol(optarg, NULL, 10));
            break;
        case 'g':
            options->gpus = strtoul(optarg, NULL, 10);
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
