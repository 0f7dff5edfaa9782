"""Small mesh files in the forms that exporters write."""

import base64
import json
import struct

import numpy as np

OUTLINE = [
    (0, -0.012),
    (0.22, -0.012),
    (0.22, -0.06),
    (0.27, -0.06),
    (0.27, 0.06),
    (0.22, 0.06),
    (0.22, 0.012),
    (0, 0.012),
]
# A mallet: two concave octagons and eight quads.
VERTICES = np.array([(x, y, z) for z in (0, 0.025) for x, y in OUTLINE])
POLYGONS = [list(range(7, -1, -1)), list(range(8, 16)), *([k, (k + 1) % 8, (k + 1) % 8 + 8, k + 8] for k in range(8))]
CAP_AREA = 0.22 * 0.024 + 0.05 * 0.12
AREA, VOLUME = 2 * CAP_AREA + 0.025 * 2 * (0.27 + 0.12), 0.025 * CAP_AREA

ASCII_FBX = """; FBX 7.4.0 project file
FBXHeaderExtension:  {
    FBXVersion: 7400
}
GlobalSettings:  {
    Properties70:  {
        P: "UpAxis", "int", "Integer", "",1
        P: "UpAxisSign", "int", "Integer", "",1
        P: "FrontAxis", "int", "Integer", "",2
        P: "FrontAxisSign", "int", "Integer", "",1
        P: "CoordAxis", "int", "Integer", "",0
        P: "CoordAxisSign", "int", "Integer", "",1
        P: "UnitScaleFactor", "double", "Number", "",1
    }
}
Objects:  {
    Geometry: 1, "Geometry::Wedge", "Mesh" {
        Vertices: *12 {
            a: 0,0,0,4,0,0,0,10,0,0,0,-6
        }
        PolygonVertexIndex: *12 {
            a: 0,1,-3,0,3,-2,0,2,-4,1,3,-3
        }
    }
    Model: 2, "Model::Wedge", "Mesh" {
    }
}
Connections:  {
    C: "OO",2,0
    C: "OO",1,2
}
"""


def rows(table, start=""):
    return "".join(f"{start}{' '.join(f'{value:g}' for value in row)}\n" for row in table)


def obj_text(vertices=VERTICES, polygons=POLYGONS, first=1):
    return rows(vertices, "v ") + rows([np.add(polygon, first) for polygon in polygons], "f ")


def ply_bytes(form, vertices=VERTICES, polygons=POLYGONS, remarks="", corners="vertex_indices"):
    header = f"ply\nformat {form} 1.0\n{remarks}element vertex {len(vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(polygons)}\nproperty list uchar int {corners}\nproperty uchar red\nend_header\n"
    faces = [(len(polygon), *polygon, 7) for polygon in polygons]
    if form == "ascii":
        return (header + rows(vertices) + rows(faces)).encode("latin-1")
    order = ">" if "big" in form else "<"
    packed = b"".join(struct.pack(f"{order}B{face[0]}iB", *face) for face in faces)
    return header.encode("latin-1") + vertices.astype(f"{order}f4").tobytes() + packed


class Gltf:
    """A document with one node, Prop, whose mesh has one primitive."""

    def __init__(self):
        self.data, self.node, self.primitive = b"", {"name": "Prop", "mesh": 0}, {"attributes": {}}
        self.document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [self.node]}
        self.document |= {"meshes": [{"primitives": [self.primitive]}], "accessors": [], "bufferViews": []}

    def view(self, values):
        self.document["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes})
        self.data += values.tobytes() + bytes(-values.nbytes % 4)
        return len(self.document["bufferViews"]) - 1

    def add(self, values, dtype="f4", **fields):
        values = np.array(values, dtype).reshape(len(values), -1)
        component = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}[dtype]
        kind = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[values.shape[1]]
        accessor = {"bufferView": self.view(values), "componentType": component, "count": len(values), "type": kind}
        self.document["accessors"].append(accessor | fields)
        return len(self.document["accessors"]) - 1

    def save(self, path, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        path.write_text(json.dumps(self.document | {"buffers": [{"byteLength": len(self.data), "uri": uri}]}))
        return path
