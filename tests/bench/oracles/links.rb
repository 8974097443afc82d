# Prints a line for each Ruby file below `lib`, with the files that it requires and those in which Ruby, with all of
# them loaded, finds its constants. It knows no types, so a file that defines a method with a name that is used is
# marked `?`. So are the files that open a class or module which several do.

require 'set'

Node = RubyVM::AbstractSyntaxTree::Node
ROOT = "#{Dir.pwd}/"
$LOAD_PATH.unshift("#{ROOT}lib")

#: (Node, Array[Module]) -> [Module, Symbol]?
def owner_and_name(node, nesting)
  name = node.children.last
  outer = node.children.first if node.type == :COLON2
  scopes = if outer then value(outer, nesting).then { |it| it.is_a?(Module) ? it.ancestors : [] }
           elsif node.type == :COLON3 then [Object]
           else nesting + (nesting.first&.ancestors || []) + [Object]
           end
  scopes.find { |it| it.const_defined?(name, false) }&.then { |it| [it, name] }
end

#: (Node, Array[Module]) -> Object?
def value(node, nesting)
  owner_and_name(node, nesting)&.then { |owner, name| owner.const_get(name) } if %i[CONST COLON2 COLON3].include?(node.type)
rescue LoadError, StandardError, SystemExit
  nil
end

#: (untyped, Array[Module]) { (Node, Array[Module]) -> void } -> void
def walk(node, nesting, &visit)
  return node.each { |it| walk(it, nesting, &visit) } if node.is_a?(Array)
  return unless node.is_a?(Node)

  visit.call(node, nesting)
  if %i[CLASS MODULE].include?(node.type)
    walk(node.children[1...-1], nesting, &visit)
    walk(node.children.last, [value(node.children.first, nesting), *nesting].grep(Module), &visit)
  else
    walk(node.children, nesting, &visit)
  end
end

#: (Node, String) -> String?
def required(call, path)
  name, arguments = call.children
  text = arguments.children.compact.last if arguments&.type == :LIST
  return unless text.is_a?(Node) && text.type == :STR && %i[require require_relative autoload].include?(name)

  feature = text.children.first
  $LOAD_PATH.resolve_feature_path(name == :require_relative ? File.expand_path("../#{feature}", path) : feature)&.last
end

paths = Dir['lib/**/*.rb'].sort_by(&:length).select do |path|
  require ROOT + path
  true
rescue LoadError, StandardError, SystemExit
  false
end
trees = paths.to_h { |path| [path, RubyVM::AbstractSyntaxTree.parse_file(path)] }
definers = Hash.new { |all, key| all[key] = Set[] }
trees.each do |path, tree|
  walk(tree, []) do |node, nesting|
    case node.type
    when :DEFN, :DEFS then definers[node.children[-2]] << path
    when :IASGN then [node.children.first, node.children.first[1..].to_sym].each { |it| definers[it] << path }
    when :CLASS, :MODULE then definers[owner_and_name(node.children.first, nesting)] << path
    end
  end
end
trees.each do |path, tree|
  links = Set[]
  walk(tree, []) do |node, nesting|
    case node.type
    when :CONST, :COLON2, :COLON3
      next unless (found = owner_and_name(node, nesting))

      parts = definers[found]
      links.merge(parts.size > 1 ? parts.map { |it| "?#{it}" } : [found.first.const_source_location(found.last)&.first])
    when :CALL, :QCALL, :FCALL, :VCALL, :ATTRASGN, :IVAR, :IASGN
      links << required(node, path) if node.type == :FCALL
      links.merge(definers[node.children.grep(Symbol).first].map { |it| "?#{it}" })
    end
  end
  puts [path, *links.compact.map { |it| it.delete_prefix(ROOT) }.grep(%r{\A\??lib/})].join("\t")
end
