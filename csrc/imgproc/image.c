#include "imgproc/image.h"

int32_t lpd_pixel_bytes(lpd_format format) {
    static const int8_t sizes[] = {[LPD_GRAY] = 1, [LPD_RGB] = 3,  [LPD_BGR] = 3,  [LPD_RGBA] = 4,
                                   [LPD_BGRA] = 4, [LPD_I420] = 1, [LPD_NV12] = 1, [LPD_YUYV] = 2};
    return (unsigned)format < sizeof sizes ? sizes[format] : 0;
}

static int stride_fits(ptrdiff_t stride, ptrdiff_t row_bytes, int32_t rows) {
    ptrdiff_t most = PTRDIFF_MAX / rows;
    return (stride >= row_bytes && stride <= most) || (stride <= -row_bytes && stride >= -most);
}

lpd_status lpd_image_check(const lpd_image *image) {
    int32_t width = image->width, height = image->height, size = lpd_pixel_bytes(image->format);
    if (!size)
        return LPD_ERROR_FORMAT;
    if (width < LPD_MIN_PLATE || height < LPD_MIN_PLATE || !image->data)
        return LPD_ERROR_FRAME_SMALL;
    if (width > LPD_MAX_SIDE || height > LPD_MAX_SIDE || width * height > LPD_MAX_PIXELS)
        return LPD_ERROR_FRAME_LARGE;
    if (!stride_fits(image->stride, width * size, height))
        return LPD_ERROR_STRIDE;
    int32_t chroma_bytes = image->format == LPD_I420 ? 1 : image->format == LPD_NV12 ? 2 : 0;
    if (chroma_bytes && image->chroma[0] &&
        !stride_fits(image->chroma_stride, (width + 1) / 2 * chroma_bytes, height))
        return LPD_ERROR_STRIDE;
    return LPD_OK;
}

lpd_image lpd_image_part(const lpd_image *image, lpd_rect part) {
    lpd_image view = *image;
    view.data += part.y * image->stride + part.x * lpd_pixel_bytes(image->format);
    view.width = part.width;
    view.height = part.height;
    int planes = image->format == LPD_I420 ? 2 : image->format == LPD_NV12 ? 1 : 0;
    for (int i = 0; i < planes; i++)
        if (view.chroma[i])
            view.chroma[i] += part.y / 2 * image->chroma_stride + part.x / planes;
    return view;
}

lpd_image lpd_plane_image(const lpd_plane *plane) {
    return (lpd_image){plane->data, plane->width, plane->height, plane->stride, LPD_GRAY, {0}, 0};
}

/* A row shorter than a vector must not be read with one. */
static const lpd_kernels *for_row(const lpd_kernels *kernels, int32_t count) {
    return count < LPD_BLOCK ? &lpd_scalar_kernels : kernels;
}

void lpd_luma(const lpd_kernels *kernels, const lpd_image *image, const lpd_plane *out) {
    int32_t size = lpd_pixel_bytes(image->format);
    kernels = for_row(kernels, image->width);
    for (int32_t y = 0; y < image->height; y++)
        kernels->luma(image->data + y * image->stride, size, out->data + y * out->stride,
                      image->width);
}

void lpd_half_luma(const lpd_kernels *kernels, const lpd_image *image, const lpd_plane *out) {
    int32_t size = lpd_pixel_bytes(image->format);
    kernels = for_row(kernels, image->width / 2);
    for (int32_t y = 0; y < image->height / 2; y++) {
        const uint8_t *upper = image->data + 2 * y * image->stride;
        kernels->halve(upper, upper + image->stride, size, out->data + y * out->stride,
                       image->width / 2);
    }
}
