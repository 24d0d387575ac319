// The kinds of input source, for the registry, and the parts of a spec that several of them have.
#pragma once

#include "ingest/reach.hpp"
#include "ingest/source/input_source.hpp"
#include "storage/remote/s3_client.hpp"

namespace henge {

InputSource readLocalSource(const JsonField& field);
/// For http, https and ftp.
InputSource readUrlSource(const JsonField& field);
InputSource readS3Source(const JsonField& field);
InputSource readHdfsSource(const JsonField& field);

/// Follows links. Throws if the path is no file.
InputFile localFile(const Path& path, const WorkContext& work);
InputFile s3File(const S3Client& client, S3Object object);

/// Throws ResourceLimit if a listing of this many files is too long to hold.
void checkFileCount(std::size_t files);

/// Gives the secret. It is called on the node that reads, whose environment may hold it.
using Secret = std::function<std::string()>;

/// Druid's password provider, or plain text. Null if the field is absent.
Secret readSecret(const JsonField& field);

/// From fetchTimeout and maxFetchRetry, which Druid's firehoses had.
Patience readPatience(const JsonField& source);

}  // namespace henge
