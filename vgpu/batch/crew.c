#include "batch/crew.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/arena.h"

typedef struct {
    vgpu_crew *crew;
    pthread_t thread;
    pthread_cond_t woken;
    bool is_invited;
} helper;

struct vgpu_crew {
    void *context;
    uint32_t most, started;
    bool has_invited; // only the inviting thread looks at this

    pthread_mutex_t lock;
    pthread_cond_t all_idle;
    vgpu_crew_job *job; // of the latest invitation
    uint32_t working;
    bool is_disbanded;
    helper helpers[];
};

static void *help(void *context) {
    helper *self = context;
    vgpu_crew *crew = self->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->is_disbanded) {
        if (!self->is_invited) {
            pthread_cond_wait(&self->woken, &crew->lock);
            continue;
        }
        self->is_invited = false;
        crew->working++;
        pthread_mutex_unlock(&crew->lock);
        crew->job(crew->context, self - crew->helpers + 1);
        pthread_mutex_lock(&crew->lock);
        if (--crew->working == 0)
            pthread_cond_signal(&crew->all_idle);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

vgpu_crew *vgpu_create_crew(uint32_t helpers, void *context) {
    vgpu_crew *crew = vgpu_needed(calloc(1, sizeof *crew + helpers * sizeof(helper)));
    *crew = (vgpu_crew){context, helpers, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .all_idle = PTHREAD_COND_INITIALIZER};
    return crew;
}

void vgpu_destroy_crew(vgpu_crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->is_disbanded = true;
    pthread_mutex_unlock(&crew->lock);
    for (uint32_t i = 0; i < crew->started; i++) {
        pthread_cond_signal(&crew->helpers[i].woken);
        pthread_join(crew->helpers[i].thread, NULL);
    }
    free(crew);
}

static void start_helpers(vgpu_crew *crew, uint32_t wanted) {
    while (crew->started < wanted && crew->started < crew->most) {
        helper *added = &crew->helpers[crew->started];
        *added = (helper){.crew = crew, .woken = PTHREAD_COND_INITIALIZER};
        if (pthread_create(&added->thread, NULL, help, added) == 0)
            crew->started++;
        else
            crew->most = crew->started;
    }
}

void vgpu_invite_crew(vgpu_crew *crew, uint32_t helpers, vgpu_crew_job *job) {
    if (crew->has_invited || !helpers)
        return;
    crew->has_invited = true;
    start_helpers(crew, helpers);
    const uint32_t invited = helpers < crew->started ? helpers : crew->started;
    pthread_mutex_lock(&crew->lock);
    crew->job = job;
    for (uint32_t i = 0; i < invited; i++)
        crew->helpers[i].is_invited = true;
    pthread_mutex_unlock(&crew->lock);
    for (uint32_t i = 0; i < invited; i++)
        pthread_cond_signal(&crew->helpers[i].woken);
}

void vgpu_end_invitation(vgpu_crew *crew) {
    if (!crew->has_invited)
        return;
    crew->has_invited = false;
    pthread_mutex_lock(&crew->lock);
    for (uint32_t i = 0; i < crew->started; i++)
        crew->helpers[i].is_invited = false;
    while (crew->working)
        pthread_cond_wait(&crew->all_idle, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}
