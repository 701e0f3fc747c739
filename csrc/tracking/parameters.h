/* The tracker's thresholds. Times are in seconds and distances in the plate's own sizes, so none
 * depends on the camera. docs/tracking.md explains the rules. */
#ifndef LPD_TRACKING_PARAMETERS_H
#define LPD_TRACKING_PARAMETERS_H

/* Motion, in grey levels for each sample. */
#define LEAST_NOISE 1.0f
#define FIRST_NOISE 2.5f
#define MOST_NOISE 4.0f
#define NOISE_DRIFT 1.05f /* a frame: slow, so that a lorry which fills the view is not noise */
#define CHANGE_OVER_NOISE 2.5f
#define BACKGROUND_DIFFERENCE 6.0f /* or a twentieth of the brightness, if that is less */
#define EXPOSURE_STEP 1.25f        /* a gain up to this leaves the background what it is */
#define BLINDING 24.0f             /* this near to black or white, nothing can be seen */

/* Searching. lpd_detect would report a strong box. A weak one only continues a track, or is
 * read to see whether it is a listed plate. */
#define WEAK_SCORE (LPD_WEAK_PERCENT / 100.0f)
#define WEAK_SIZE 0.7f           /* of the smallest size */
#define SIZE_RANGE 1.5f          /* a missed plate is sought this much smaller and larger */
#define SIZE_SLACK 0.2f          /* by which a given box may be outside the sizes sought */
#define GIVEN_BOX_THRESHOLD 0.5f /* without a detector or options */
#define NEW_SCENE 0.6f           /* of the cells have changed */
#define SAME_BOX 0.5f            /* the shared area over the smaller box's */
#define PLATE_MARGIN 0.5f        /* that a search needs around a plate */
#define VEHICLE_MARGIN 2.5f      /* around a plate */
#define ZONE_SLACK 0.25f
#define FULL_SEARCH_TIME 4.0f

/* Course. The gate's radius is GATE + SWERVE * the time since the plate last moved. */
#define GATE 0.7f
#define SWERVE 6.0f
#define UNKNOWN_SPEED 20.0f /* for SWERVE, until the plate has moved or stopped */
#define SAME_IOU 0.3f       /* with the last box, which puts a box within the gate */
#define UNDER_WAY 1.0f      /* sizes a second */
#define WIDEST_GAP 0.5f
#define SIZE_WEIGHT 1.5f /* the distance that growing e times counts as */
#define JITTER 0.05f     /* a shorter step is no step: the frame may be a repeat */
#define SMOOTHING 0.1f
#define REST_RADIUS 0.35f
#define STANDING_TIME 0.3f    /* within that radius */
#define STANDING_OVERLAP 0.7f /* with the box where it stood */
#define WHOLE_SHARE 0.9f      /* of that box's size: a smaller one is of a partly covered plate */
#define VERY_PLACE 0.75f      /* a box's IoU with it */

/* Appearance, as normalised cross-correlation. */
#define NCC_SAME 0.6f      /* for a box to join a track, */
#define NCC_PER_GATE 0.08f /* and more for each doubling of its distance past the gate */
#define NCC_FOLLOW 0.7f    /* to find a plate or a flank without a box */
#define STRETCH 0.05f      /* corners err this much, which at a plate's ends is a whole stroke */
#define FLANK_OFFSET 2.4f

/* Passages. */
#define CONFIRM_HITS 3       /* strong boxes, */
#define CONFIRM_TIME 0.19f   /* or two, if the track is this old */
#define DOUBT_TIME 0.75f     /* for what may be a badge, or a mistake in a frozen frame */
#define BADGE_MARGIN 4.0f    /* around another passage's plate */
#define SURE_SCORE 0.9f      /* over which it is no mistake */
#define LONGEST_TICK 0.3f    /* the most that a frame adds to a wait: a break shows nothing */
#define BREAK_TIME 2.0f      /* without frames, after which a listed plate is read again */
#define USUAL_INTERVAL 0.04f /* between frames, until their clock has run */
#define LEAST_INTERVAL 0.01f /* once it has stopped */
#define UNBROKEN_TIME 0.35f  /* unseen, before only its look can bring a plate back */
#define COASTING_TIME 1.0f   /* the same for a moving one, whose look changes */
#define WAIT_IF_TENTATIVE 1.0f
#define WAIT_IF_GONE 1.0f
#define WAIT_IF_LOST 5.0f
#define WAIT_IF_COVERED 120.0f

/* Updates. */
#define BETTER_VIEW 1.05f
#define CLEARLY_BETTER_VIEW 1.6f
#define MOST_VIEWS 5
#define STOP_TIME 1.0f
#define STOP_DISTANCE 1.5f /* from the last stop */
#define MISS_AREA 0.06f    /* of the searched area */
#define MISS_FRAMES 3      /* in motion: a light that goes on and off takes two */
#define MISS_WAIT 60.0f    /* at rest, after which the thing is scenery */

#endif
