#pragma once

#include "store/columns.hpp"
#include "store/packed.hpp"

#include <SQLiteCpp/Database.h>

#include <functional>
#include <memory>

/// The schema describes a table as `single` (one row), `list` (rows with an `id` from 0), `children` (the lists within
/// a list's items, each row with its `parent`) or `packed` (a long list of unsigned integers). These two answer such
/// calls.
namespace everycycle::analyzer::store {

template <typename Item> ColumnLister list_columns(std::string_view key, const auto& describe) {
    ColumnLister columns;
    if (!key.empty()) {
        columns(key, std::size_t{});
    }
    const Item item{};
    describe(columns, item);
    return columns;
}

inline constexpr auto block_column = [](auto& column, auto& text) { column("rows", text); };

class TableWriter {
public:
    TableWriter(SQLite::Database& database, int format) : database_(database), format_(format) {}

    template <typename Item> void single(std::string_view name, const Item& item, const auto& describe) {
        create(name, list_columns<Item>("", describe));
        insert([&](ColumnWriter& column) { describe(column, item); });
    }

    template <typename Item> void list(std::string_view name, const std::vector<Item>& items, const auto& describe) {
        create(name, list_columns<Item>("id", describe));
        for (std::size_t id = 0; id < items.size(); ++id) {
            insert_keyed(id, items[id], describe);
        }
    }

    /// `member` gives a parent's vector, by `std::invoke`.
    template <typename Parent, typename Member>
    void children(std::string_view name, const std::vector<Parent>& parents, Member member, const auto& describe) {
        using Item = std::ranges::range_value_t<std::invoke_result_t<Member, const Parent&>>;
        create(name, list_columns<Item>("parent", describe));
        for (std::size_t id = 0; id < parents.size(); ++id) {
            for (const Item& item : std::invoke(member, parents[id])) {
                insert_keyed(id, item, describe);
            }
        }
    }

    template <typename Item> void packed(std::string_view name, const std::vector<Item>& items, const auto& describe) {
        constexpr std::size_t block_rows = 4096;
        std::vector<std::string> blocks;
        for (std::size_t first = 0; first < items.size(); first += block_rows) {
            BlockWriter block;
            for (const Item& item : std::span(items).subspan(first, std::min(block_rows, items.size() - first))) {
                block.add_row(item, describe);
            }
            blocks.push_back(std::move(block).finish());
        }
        list(std::string(name) + "_packed", blocks, block_column);
        create_view(name, list_columns<Item>("", describe));
    }

    [[nodiscard]] int format() const { return format_; }
    /// Writes the checksum.
    void finish();

private:
    void insert_keyed(std::size_t key, const auto& item, const auto& describe) {
        insert([&](ColumnWriter& column) {
            column("", key);
            describe(column, item);
        });
    }
    void create(std::string_view name, ColumnLister columns);
    void create_view(std::string_view name, const ColumnLister& columns);
    void insert(const std::function<void(ColumnWriter&)>& bind);

    SQLite::Database& database_;
    int format_;
    Checksum checksum_;
    std::shared_ptr<sqlite3_stmt> insert_;
};

/// Throws InputError or SQLite::Exception where the file is damaged.
class TableReader {
public:
    TableReader(SQLite::Database& database, int format) : database_(database), format_(format) {}

    template <typename Item> void single(std::string_view name, Item& item, const auto& describe) {
        select(name, list_columns<Item>("", describe), [&](ColumnReader& column) { describe(column, item); });
    }

    template <typename Item> void list(std::string_view name, std::vector<Item>& items, const auto& describe) {
        select(name, list_columns<Item>("id", describe), [&](ColumnReader& column) {
            read_key(column, items.size() + 1);
            describe(column, items.emplace_back());
        });
    }

    template <typename Parent, typename Member>
    void children(std::string_view name, std::vector<Parent>& parents, Member member, const auto& describe) {
        using Item = std::ranges::range_value_t<std::invoke_result_t<Member, Parent&>>;
        select(name, list_columns<Item>("parent", describe), [&](ColumnReader& column) {
            describe(column, std::invoke(member, parents[read_key(column, parents.size())]).emplace_back());
        });
    }

    template <typename Item> void packed(std::string_view name, std::vector<Item>& items, const auto& describe) {
        std::vector<std::string> blocks;
        list(std::string(name) + "_packed", blocks, block_column);
        std::size_t rows = 0;
        for (const std::string& text : blocks) {
            rows += std::ranges::count(text, '[');
        }
        items.reserve(rows);
        for (const std::string& text : blocks) {
            for (BlockReader block(text); block.read_row(items.emplace_back(), describe);) {
            }
        }
    }

    [[nodiscard]] int format() const { return format_; }
    /// Compares the checksum.
    void finish();

private:
    static std::size_t read_key(ColumnReader& column, std::size_t bound);
    void select(std::string_view name, const ColumnLister& columns, const std::function<void(ColumnReader&)>& take);

    SQLite::Database& database_;
    int format_;
    Checksum checksum_;
};

} // namespace everycycle::analyzer::store
