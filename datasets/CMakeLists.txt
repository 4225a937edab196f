clinic_library(clinic_datasets DIRECTORY . LINKS clinic_archives)
target_link_libraries(clinic_datasets PRIVATE CURL::libcurl httplib::httplib leptonica::leptonica)
