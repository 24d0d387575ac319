#include "segment/segment_writer.hpp"

#include "segment/dictionary_order.hpp"
#include "segment/format/bitmaps.hpp"
#include "segment/format/block_encoder.hpp"
#include "segment/format/dictionary_pages.hpp"
#include "segment/format/footer.hpp"
#include "segment/kernels.hpp"

namespace henge {

void SegmentWriter::add(std::string name, const Column& column) {
  format::ColumnLayout layout{std::move(name), column.shape()};
  auto values = column.readAll();
  if (!isNumeric(values.type)) {
    const auto dictionary = sortDictionary(column.dictionary(), values.ids);
    layout.dictionary = format::writeDictionary(file_, *dictionary);
    if (bitmaps_ == Bitmaps::Build && values.type == ValueType::String) {
      layout.bitmaps = format::writeBitmaps(file_, values, dictionary->size());
    }
  } else if (!values.longs.empty()) {
    std::tie(layout.least, layout.most) = kernels::extremes(values.longs);
  }
  layout.values = format::writeBlocks(file_, values);
  layout.shape.multiValue = values.isMultiValue();
  if (values.isMultiValue()) {
    layout.rowEnds =
        format::writeBlocks(file_, {.type = ValueType::String, .ids = std::move(values.rowEnds)});
  }
  footer_.columns.push_back(std::move(layout));
}

std::string SegmentWriter::finish(std::string description) {
  footer_.description = std::move(description);
  format::appendFooter(file_, footer_);
  return file_.take();
}

}  // namespace henge
