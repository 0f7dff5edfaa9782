"""Pictures and videos of a baked clip. They add lights and a camera to the scene, so save it first.

shot = Shot(scene, clip, props=[mug], first_frame=1)
dress(shot)
save_picture(contact_sheet(shot), Path("sheet.png"))
"""

from .camera import View, best_view
from .encode import save_picture, save_video
from .pictures import close_up, contact_sheet, grid, strip
from .render_set import dress
from .shot import Shot

__all__ = [
    "Shot",
    "View",
    "best_view",
    "close_up",
    "contact_sheet",
    "dress",
    "grid",
    "save_picture",
    "save_video",
    "strip",
]
