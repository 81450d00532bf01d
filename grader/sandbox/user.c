// When wb is root, each running program is a user of its own.
#include "internal.h"

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/securebits.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

// Neither Debian nor systemd hands these out, and containers that map 65,536 ids have them.
enum { FIRST_USER = 60706, LAST_USER = 61183 };

uid_t sandbox_claim_user(uid_t held) {
    int locks = open("/run/wb-users.lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    for (uid_t user = FIRST_USER; locks >= 0 && user <= LAST_USER; user++) {
        struct flock byte = {.l_type = F_WRLCK, .l_start = user, .l_len = 1};
        if (user != held && fcntl(locks, F_SETLK, &byte) == 0 && !getpwuid(user))
            return user;
    }
    return 0;
}

// wb and the toolkit may lie under a folder of mode 700. Landlock decides what can be read, so
// the program keeps the capability to pass such folders. Docker grants only the wider of the two.
static bool keep_only_folder_capability(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct held[2], kept[2] = {0};
    if (syscall(SYS_capget, &header, held) < 0)
        return false;
    int capability = held[0].permitted & CAP_TO_MASK(CAP_DAC_READ_SEARCH) ? CAP_DAC_READ_SEARCH
                                                                          : CAP_DAC_OVERRIDE;
    kept[0].permitted = kept[0].effective = kept[0].inheritable =
        held[0].permitted & CAP_TO_MASK(capability);
    return syscall(SYS_capset, &header, kept) == 0 &&
           (!kept[0].permitted ||
            prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0);
}

bool sandbox_become_user(uid_t user, bool pass_closed_folders) {
    bool keep = pass_closed_folders && prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0;
    return setgroups(0, NULL) == 0 && setresgid(user, user, user) == 0 &&
           setresuid(user, user, user) == 0 && (!keep || keep_only_folder_capability());
}
