// libgfortran refers to these only weakly, so a static link leaves them out. Yet it calls them if a program has
// threads.
#include <pthread.h>

void* const weir_for_fortran[] = {pthread_cond_broadcast, pthread_cond_destroy,  pthread_cond_init,  pthread_cond_wait,
                                  pthread_create,         pthread_getspecific,   pthread_join,       pthread_key_create,
                                  pthread_key_delete,     pthread_mutex_destroy, pthread_mutex_init, pthread_mutex_lock,
                                  pthread_mutex_trylock,  pthread_mutex_unlock,  pthread_once,       pthread_self,
                                  pthread_setspecific};
