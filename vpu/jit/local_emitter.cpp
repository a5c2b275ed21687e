#include "vpu/jit/local_emitter.hpp"

namespace vpusim::vpu {
namespace {

bool hasLocal(const LoweredOperand& operand) {
  return operand.isRegister() && operand.spec.file() != isa::RegisterFile::Agen;
}

}  // namespace

llvm::Type* LocalEmitter::typeOf(isa::OperandSpec spec) {
  if (spec.file() != isa::RegisterFile::Vector) return out_.getInt32Ty();
  const unsigned bits = spec.type == isa::OperandType::ByteVector   ? 16
                        : spec.type == isa::OperandType::HalfVector ? 32
                                                                    : 64;
  return llvm::FixedVectorType::get(out_.getIntNTy(bits), 8 * isa::kHostVectorBytes / bits);
}

void LocalEmitter::addLocals(const LoweredPacket& packet) {
  for (const LoweredOperation& operation : packet.operations) {
    for (const LoweredOperand& each : operation.operands) {
      if (hasLocal(each) && !locals_.contains(each.name().flat()))
        locals_[each.name().flat()] = {each.name(), typeOf(each.spec), temporary(typeOf(each.spec))};
    }
  }
}

void LocalEmitter::loadLocals(const RegisterSet& which, llvm::Value* registers) {
  for (const auto& [flat, local] : locals_) {
    if (which[flat]) move(local.place, homeOf(local.name, registers), local.type);
  }
}

void LocalEmitter::storeLocals(const RegisterSet& which, llvm::Value* registers) {
  for (const auto& [flat, local] : locals_) {
    if (which[flat]) move(homeOf(local.name, registers), local.place, local.type);
  }
}

std::vector<llvm::Value*> LocalEmitter::copySources(const LoweredOperation& operation) {
  std::vector<llvm::Value*> copies;
  for (const LoweredOperand& each : operation.operands) {
    llvm::Value* const copy = copies.emplace_back(temporary(typeOf(each.spec)));
    if (each.kind == LoweredOperand::Kind::Constant) {
      out_.CreateStore(out_.getInt32(static_cast<uint32_t>(each.value)), copy);
    } else if (hasLocal(each) && each.spec.reads()) {
      move(copy, localOf(each.name()), typeOf(each.spec));
    }
  }
  return copies;
}

void LocalEmitter::copyResults(const LoweredOperation& operation, llvm::ArrayRef<llvm::Value*> copies) {
  for (size_t i = 0; i < operation.operands.size(); ++i) {
    const LoweredOperand& each = operation.operands[i];
    if (hasLocal(each) && each.spec.writes()) move(localOf(each.name()), copies[i], typeOf(each.spec));
  }
}

}  // namespace vpusim::vpu
